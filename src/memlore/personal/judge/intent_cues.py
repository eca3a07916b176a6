"""How people tell an agent what to do, and what about. See `Phrases` for the notation."""

from memlore.personal.phrases import Phrases

PREFERS = Phrases(
    "i prefer|my preference|my preferred|i like|i really like|i always like|i dont like|i do not like|i hate"
    "|i really hate|i dislike|i cant stand|id rather|i would rather|i always want|i never want|i dont ever want"
    "|i expect|my habit|my workflow|my style|my convention|my default|my go-to|i only use|i only ever"
    "|works best for me|i dont want you|i do not want you|i want you to always|i like it when|i hate it when"
    "|im a…person|i live by|i swear by|my way|my approach is|my process|i strongly prefer|i much prefer|i always ask"
    "|i cant read|i learn best|how i learn|i care more about|i always use|i always write|i always run|i always commit"
    "|i always work|i always squash|i always rebase|i never use|i never commit|i never push|i never merge"
    "|i generally prefer|i always prefer|i personally prefer|i really prefer|i just prefer|i also prefer|i do prefer"
    "|i hate when|i like when|i love it when|i love when|it annoys me when|it bugs me when|drives me nuts"
    "|drives me crazy|pet peeve",
    "我喜欢|我更喜欢|我比较喜欢|我不喜欢|我讨厌|我偏好|我的偏好|我偏爱|我习惯|我的习惯|我个人习惯|我个人喜欢|我希望你"
    "|我不想看|我受不了|我一向|我向来|我一贯|我从不|我从来不|我只用|我的风格|我的做法|我不爱|我都是|我要求|我不想你"
    "|我不希望你|我不要你|我看不清|我看不懂英|我看不惯|我最烦|我最讨厌|我烦|我的流程|我的要求|我偏向|我历来|我一直都"
    "|我就喜欢|我只看|我只接受|我不接受",
)
HABITS = Phrases(
    "i usually|i normally|i generally|i typically|i often|i mostly|i tend to|i sometimes|ive been using|i use"
    "|you keep|you always|you never|you tend to|you often|youre always",
    "我一般|我通常|我平时|我经常|我常|我多数|我大多|我平常|你总是|你老是|你每次|你又|你怎么老|你怎么又",
)
# A class of situations, named outright.
SITUATIONS = Phrases(
    "when you|when i ask|when i say|when i give|when i paste|when i share|when i tell|when i send|before you"
    "|after you|if youre|if you are|if you cant|if you dont|if you need|if i ask|if i say|unless i|without asking"
    "|without my|without checking|without telling|in doubt|when unsure|if unsure|ask me before|ask before"
    "|check with me|my code|my commits|my machine|my behalf|new code|in code|commit message*|where possible"
    "|when possible|wherever|when we|when were|when youre|if you touch|if you change|if you add|if you find"
    "|if you hit|if you see|if you notice|if you get|if you disagree|if you have to|if you break|if something"
    "|if theres|if im wrong|when something|when im|when theres|once you|without being asked|you werent asked"
    "|i didnt ask|unasked|unprompted|on your own|behind my back|my prs|my branches|my scripts|my questions|my feature"
    "|your answers|your replies|your responses|your explanations|your messages|your summaries|your commits"
    "|anything you|anything that|anything destructive|anything risky|for any|on any|before any|before every"
    "|talk to me|talking to me|for python|for typescript|for anything|before anything|with me$|your message*"
    "|your sentences|your tone|your output|your updates|your reports|for me$…always|i read on|up front|writing to me"
    "|when it comes to|if a test|if a command|if a build|if a task|if a change|if a file|if a fix|if a request"
    "|if a requirement|when tests|when things|when code|when builds|when errors|as you go|if tests|if things",
    "的时候|时$|时先|时要|时别|时不|时请|时用|时都|时记|时一|时只|时给|时把|时优|时带|时加|时尽|时直|时默|时附|之前"
    "|前先|前要|前都|前必|前一定|前记得|前请|前务必|前得|前$|之后要|后要|后都|后先|后记得|完…要|完…都|完…就|完…记得"
    "|遇到|碰到|涉及|除非|没经|未经|没有我|没我|我没|不确定|拿不准|所有|每个|每条|擅自|自作主张|动不动|随便|主动|老是"
    "|别再|不要再|别老|别总|而不是|类的|这类|只要|如果…就|要是…就|有…就问|的话就|给我写的|给我的|你写的|我让你|我问"
    "|跟我说话|跟我对话|和我说话|跟我交流|顺手|私自|自己决定|瞎|乱改|乱加|乱删|新功能|新代码|大改动|顺序|给方案"
    "|写代码|改代码|提交时|讲东西|讲问题|跟我讲话|跟我聊|和我聊|对我说话|给我看",
)
MANNERS = Phrases(
    "",
    "不要|别|不许|不准|不用|禁止|避免|尽量|少用|少说|少写|只用|^用|要|得|就行|就好|即可|保持|先…再|先给|先说|直接"
    "|控制在|不超过|不加|不写|^少|多举|多用|多给|不能|不允许|必须|务必|记得|先问|问我|一律|统一|都用|都按|都走|免了"
    "|优先|精简|简短|简洁|^先…后|先…然后|用",
)
ONE_JOB = Phrases(
    "",
    "一下|帮我|帮忙|看看|看下|查下|查查|改下|跑下|试试|试下|写个|写一个|加个|加一个|做个|做一个|建个|建一个|实现|修复"
    "|修一|^把|^给…加|生成一|^继续|^新建|^创建|^删|^重构|^分析|^排查|^翻译|^打开|^运行|^部署|^修改|^添加|^检查|^找"
    "|了$|^新增|^回滚|^改|^查|^看|^拉|^打包|^重启|^升级|^安装|^合并|发我|给我看|讲讲|说说|一份|一张|一版|改成|换成"
    "|吧$|^除了|^优化|^整理|^列出|^总结|^解释下|一遍$|统一一下|通过了|^先…再|^先…$",
)
ABOUT_ME = Phrases(
    "^call me|can call me|just call me|please call me|address me|refer to me|my name is|i go by|my pronouns|my native"
    "|my first language|my timezone|my time zone|im colorblind|im colourblind|im color-blind|im colour-blind|im…blind"
    "|i am…blind|im dyslexic|i have dyslexia|screen reader|not a native|isnt my first language|not my first language"
    "|dont call me|im hard of|im visually|i have adhd|im red-green|english is my second|calls me|call me by"
    "|people call me|friends call me|know me as",
    "^叫我|请叫我|就叫我|以后叫我|可以叫我|直接叫我|都叫我|称呼我|喊我|^我叫|我的名字|我的母语|我母语|色盲|色弱"
    "|我的时区|读屏|屏幕阅读|管我叫|别叫我|不要叫我|我的昵称|我的称呼|我姓|我的代词|视力不好|英语不好|英文不好"
    "|英语不太好|英文不太好|大家都叫我|都喊我",
)
BACKGROUND = Phrases(
    "im a…developer|im a…engineer|im an…engineer|im a…dev|im a beginner|i am a…developer|i am a…engineer|im new to"
    "|i am new to|im a…scientist|im a…student|im a…designer|im not a…programmer|im not a…developer|im a…manager"
    "|my shell is|my editor is|my os is|my background is|i come from a|ive been writing…years|ive been coding"
    "|ive been programming|years of experience|im not technical|im non-technical|im a…person|im self-taught"
    "|im a junior|im a senior|im a pm|im a…researcher|im a…analyst|im a…learner|im still learning|i dont code"
    "|i work in|im based in|i live in|im on macos|im on windows|im on linux|im on a mac",
    "我是…工程师|我是…开发|我是…新手|我是…初学|我是做|我是…程序员|我是…学生|我是…经理|我是…设计师|我不是程序员"
    "|我是…出身|我刚学|我的终端是|我的编辑器是|我是前端|我是后端|我写了…年|我做了…年|我干了…年|我有…年|我不懂|不太懂"
    "|我是…人$|我是小白|我是搞|我是学|我是产品|我是运维|我是测试|非科班|我人在|我用的是 mac|我用的是 windows",
)
# How the agent speaks, as against how it works.
PRESENTATION = Phrases(
    "answer*|reply|replies|replying|respond*|response|responses|explain*|explanation*|tone|concise*|brief*|terse"
    "|verbose|wordy|short|shorter|bullet*|emoji*|jargon|talk|speak|summary|summaries|summariz*|summaris*|conclusion*"
    "|tldr|tl , dr|apolog*|preamble*|pleasantries|filler|fluff|flatter*|compliment*|praise|blunt|direct|formal|casual"
    "|polite|call me|chinese|english|spanish|german|french|japanese|portuguese|british|american|table|tables|headings"
    "|headers|prose|paragraph*|analog*|example*|metric|units|celsius|24-hour|plain language|recap*|sugarcoat*"
    "|to the point|bottom line|exclamation|saying|telling me|present|lecture*|disclaimer*|caveats|hedg*|bold|chat"
    "|dashes|opener*|greeting*|spelling|sentences|wording|language|diagram*|ascii|markdown|formatting|lists|numbered"
    "|basics|beginner*|jokes|joke|humor|humour|sarcas*|swear*|profanity|honest*|candid|friendly|praising|cheerlead*"
    "|sycophan*|buzzword*|acronym*|abbreviation*|time zone|timezone|utc|fahrenheit|currency|footnote*"
    "|follow-up question*|pep talk*|small talk|chit-chat|rambl*|walls of text|wall of text|essay*|step by step"
    "|step-by-step|italian|korean|russian|dutch|hindi|mandarin|sorry|hype|narrat*|restat*|confiden*|recommendation*"
    "|push back|messages|offers|measurements|yes or no|question|questions|go easy|infodump*|bullets|caps|contractions"
    "|slang|attitude|personality|closing*|sign-offs|signoff*|intro|intros|outro*|level$|eli5|first principles"
    "|takeaway*|verdict|terminology|terms|trade-off*|tradeoff*|recommend*|costs|prices|euros|dollars|spelled out"
    "|pros and cons|reasoning|estimates|citation*|links|asking if|anything else|at the end|decimal*",
    "回答|回复|答复|答案|解释|讲解|讲|语气|口吻|简洁|简短|简练|啰嗦|废话|客套|寒暄|道歉|夸|恭维|奉承|结论|总结|表情"
    "|中文|英文|英语|术语|表格|列表|要点|分点|举例|例子|比喻|类比|称呼|叫我|说话|交流|沟通|汇报|敬语|大白话|通俗|详细"
    "|篇幅|加粗|单位|铺垫|长篇|开场白|太长|您|繁体|简体|日语|日文|粤语|对话|回我|马屁|吹捧|彩虹屁|客气|客服腔|官腔|腔"
    "|科普|概念|原理|白话|原词|翻译|时区|北京时间|日期|公制|脚注|标题|排版|段落|图示|画图|有张图|配图|流程图|玩笑"
    "|幽默|卖萌|感叹号|直说|直接指出|委婉|拐弯|绕弯|重复我|复述|结尾|末尾|开头|套话|免责|缩写|黑话|精简|字数|字以内"
    "|句话|重点|选项|建议|出处|把握|报时|数字|金额|对不起|抱歉|话|推荐哪|列一堆|人话|细节|展开|问题问|换算|人民币"
    "|美元|性子|小数|打比方|小标题|讲话",
)
# Matters of work.
WORK = Phrases(
    "commit*|pr|prs|pull request*|branch*|docstring*|code comments|comments|variable*|function*|test|tests|push*"
    "|merg*|changelog|readme|deploy*|migration*|install*|dependenc*|log messages|error messages|before you"
    "|identifier*|lint*|rebas*|git|scripts|refactor*|delet*|before making|before editing|before changing"
    "|before touching|before running|before writing|before starting|docs|documentation|sql|database*|ask me"
    "|ask before|check with me|confirm*|approv*|permission|backup*|back up|edit*|files|file|run|running|benchmark*"
    "|release*|debug*|logs|build*|config*|secrets|production|prod|api|schema*|type hints|type check*|typecheck*|mock*"
    "|stash*|worktree*|virtualenv*|venv|packages|libraries|library|imports|indent*|formatter|reformat*|shell|sudo"
    "|review*|diff|diffs|ci|todo*|error handling|exceptions|squash*|plan|implement*|coding|tdd|docker*|bug|bugs"
    "|classes|naming|versions|fix|fixing|changes|check in|sign-off|sign off|run it by|command fails|amend*|env vars"
    "|source|ticket*|design$|warnings|compiler|stop and",
    "提交|注释|分支|变量|函数|测试|单测|推送|合并|部署|迁移|依赖|日志|文档|命名|脚本|重构|删|动手|改代码|再改|前先"
    "|数据库|问我|找我|确认|同意|备份|文件|上线|发版|发布|调试|排查|构建|编译|配置|生产|接口|异常|断言|缩进|格式化"
    "|方案|计划|改动|修改|改完|写代码|的代码|写法|命令|工具|装包|安装|评审|冲突|需求|环境|版本|类型|跑|截图|打招呼"
    "|问一声|说一声|标准库|第三方|密钥|环境变量|功能|包$",
)
TOOLS = Phrases(
    "pnpm|npm|yarn|bun|uv|pip|poetry|conda|node|rg|ripgrep|grep|pytest|unittest|ruff|black|prettier|eslint|vim|neovim"
    "|docker|podman|tabs|spaces|tdd|squash*|type hints|types|typescript|python|mock*|orm|quotes|semicolons|plan"
    "|planning|review*|style|naming|classes|async|makefile*|jest|vitest|fish|zsh|bash|curl|jq|gh|cli|code|coding|ask*"
    "|early return*|functional|oop|inheritance|composition|recursion|loops|comprehension*|ternar*|lambda*|generics"
    "|interfaces|enums|monorepo*|framework*|tailwind|css|react|rust|terraform|kubectl|json|yaml|toml|terminal|editor"
    "|ide|vscode|emacs|tmux|sed|awk|fd|ipython|mypy|pathlib|f-strings|dataclass*|const|logging|print*|regex*"
    "|one-liner*|abstraction*|tool|tools|command*|step|steps|guess*|assum*|rewrite*|workflow|approach|early returns"
    "|guard clauses|switch statements|feature flags|trunk-based|rebase|editor*|hooks|helper*|globals|singletons"
    "|wrappers|boilerplate|patterns|pairing|checklist*|chunks|increments|iterations|tab$|deno|nix|brew|cargo|gradle"
    "|maven|vite|webpack|postgres|sqlite|semicolon*|error style|over-test*|over-engineer*|overengineer*|over-explain*"
    "|over-comment*",
    "缩进|空格|写法|风格|方式|流程|计划|代码|类型|工具|命令|编辑器|问我|先…再|函数式|面向对象|框架|库|终端|抽象|封装"
    "|步骤|步|猜|粒度|代码块",
)
# The agent's own answers, named outright.
SPEECH = Phrases(
    "your answer*|your repl*|your response*|your explanation*|each reply|every reply|each answer|every answer"
    "|each response|every response|in answers|in replies|in responses|answer me|talk to me|talking to me|speak to me"
    "|you explain|when explaining|explain things|to explain|when answering|you answer|you reply|you respond|reporting"
    "|you report|summariz*|summaris*|show me results|^answer|^reply|^respond|^explain|yes or no|your messages|i ask a"
    "|i ask you a",
    "回答|回复|答复|回我|解释|讲解|给我讲|汇报|跟我说话|跟我对话|跟我交流|和我交流|称呼|讲东西|说话|推荐哪",
)
# The user as the one who is told or shown.
ADDRESSEE = Phrases(
    "give me|show me|to me|with me|tell me|spare me|at me|correct me",
    "给我|跟我|对我|和我|告诉我",
)
# A step of the work.
GATES = Phrases(
    "commit*|pr|prs|pull request*|docstring*|comments|changelog|before you|before running|before making"
    "|before editing|before changing|before starting|before writing|before answering|approv*|run the|ask me",
    "提交|注释|之前|前先|再动手|再改|再回答|再回复|问我|先跑|先查",
)
# Matters of style, on which people have opinions.
STYLE = Phrases(
    "mocks|mocking|comments|docstrings|type hints|tabs|semicolons|naming|style|abstractions|one-liners|commits|prs"
    "|this way|that way|this format|that format|early returns|guard clauses",
    "写法|风格|这种|这样|格式|方式|注释",
)
# A correction of a habit.
QUITS = Phrases(
    "^stop|^quit|please stop|you stop|^no more|^enough with",
    "别再|不要再|别老|别总|少说|少拍|少来|少用|能不能别|能别|可不可以别|别绕",
)
COMPLAINTS = Phrases(
    "you always|you keep|you never|forget|happens|happen|i get|i see|we get|theres",
    "总是|老是|都会|就会|忘|记不住",
)
# The user speaks of themselves, but in the next only to guess at a fact.
SPEAKER = Phrases(
    "i|id|im|ive|me|my",
    "我",
)
GUESSES = Phrases(
    "i think|i guess|i suspect|i believe|i bet|i imagine|i dont know|i dont think|not sure if|not sure why"
    "|not sure what|not sure how|not sure where|i see|i get|i saw|i got|help me|can you|i need|i have|i was|i did"
    "|i just|i want|i asked|i said",
    "我觉得|我感觉|我怀疑|我猜|我估计|我认为|帮我|给我|我好像|我可能|我们|我刚|我不确定|我看",
)
