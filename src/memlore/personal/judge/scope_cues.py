"""How people say for how long and where something holds. See `Phrases` for the notation."""

from memlore.personal.phrases import Phrases

# It holds beyond this task.
LASTING = Phrases(
    "from now on|from here on|from this point|from today|starting now|starting today|going forward|henceforth"
    "|all future|any future|future sessions|for good$|never…again|dont ever|do not ever|ever again|standing rule"
    "|standing order|standing instruction*|standing preference|as a rule|general rule|ground rule*|house rule"
    "|new rule|my rule*|rule of mine|my policy|personal rule|hard rule|rule for you|make it a habit|make a habit"
    "|in the habit|into the habit|make it a rule|permanent rule|permanent preference|^permanently|^in the future"
    "|in the future$|in the future please|in the future always|in the future dont|in the future never"
    "|^for the future$|for future reference|for future work|my future|standing policy|standing request|standing habit"
    "|^policy$|^rule$|a rule$|the rule is|golden rule|iron rule|blanket rule|firm rule|rule of thumb|as a habit"
    "|as a policy|a habit of|permanently$|any other day|from here forward|from now$|from now onward*|here on out"
    "|here on in|hereafter|from next time|now and always|every single time|as standard|standard practice"
    "|non-negotiable|indefinitely$|until i say otherwise|unless i say otherwise|unless told otherwise"
    "|unless i tell you otherwise|form now on|from no on|goin forward|going foward|not a one-off|not a one-time"
    "|from this day|stop…for good|in future$|in future please|in future always|in future dont|in future never"
    "|in future sessions|^in future|but dont…again|but never…again|but do not…again|dont do that anymore"
    "|do that anymore|do this anymore|do that again|thats permanent|this is permanent|is a rule|a standing"
    "|my standing|is the rule|is my rule|thats the rule|^keep…forever|for all time|as standard$|from the next"
    "|starting with this|starting next time|^moving forward|moving forward$|^next time|next time$|next time you"
    "|next time please|but next time|so next time|and next time|for the long run|for the long haul|hard no"
    "|my usual way|how i always|how i do things|way i work|way i do things|from here$|for all of our|here onward*"
    "|from this moment|ongoing rule|ongoing preference|a given$|every time from|the default from|new default"
    "|new normal|for keeps|not negotiable|part of your routine|part of your workflow|part of your process"
    "|your routine|matter of course|now or later|now or ever|not a one time|general thing|general preference"
    "|general principle|on principle|as a principle|a principle|a policy of|i live by|ever after|routine from"
    "|standard procedure|your default|the norm$|in perpetuity|at all times$",
    "以后|今后|往后|从现在起|从现在开始|从今|从此|下次|下回|日后|^后续…都|^之后…都|^后面…都|再也不要|再也别|永远|长期"
    "|规矩|我的原则|我的规则|养成|下不为例|今後|以後|^将来…都|已后|一直适用|一直有效|一直这样|一直都这|一直保持"
    "|一直按|一直照|一直用$|永久|铁律|没有例外|无一例外|任何时候|任何情况|什么时候都|固定顺序|固定流程|固定做法"
    "|固定要求|惯例|常规要求|从这次起|从这次开始|从下次|打今|即日起|^未来…都|^接下来…都|之后都|之后一律|后续都"
    "|后续一律|后面都|雷打不动|硬性要求|硬要求|是原则|条原则|个原则|老规矩|再也不许|再也不准|是底线|的底线|条底线"
    "|是红线|条红线|的红线|向来如此|一贯的要求|一贯要求|一直这么|一直如此|^后面写|^之后写|^后续写|^后面…一律"
    "|^接下来…一律|就这么定|定个规|立个规|成习惯|当成习惯|作为默认|当默认|当作默认|每次都是$|每次都这|每次都如此"
    "|每回都这|次次|形成习惯|这是我的习惯|是我的要求|长久|默认如此|默认这样|默认就这|常态|都照此|都照这|都按这|都这么"
    "|都这样|以后都|此后|一直的做法|一直以来|我的做法|一贯做法|一贯的做法|我的老习惯|基本要求|通用要求|通用规则"
    "|固定的$|默认做法|一直都这样|始终如此|都是这样$|都一样$",
)
# These are plain enough to be heard in the middle of a long prompt.
OUTRIGHT = Phrases(
    "from now on|from here on|going forward|henceforth|^moving forward|^in the future|^in future|for future reference"
    "|all future|my future|standing rule|standing order|standing instruction*|standing policy|standing preference"
    "|house rule|as a rule|general rule|my rule|make it a habit|next time you|^next time$|dont ever|never…again"
    "|for good$",
    "^以后|以后都|以后别|以后不要|以后请|以后记得|你以后|请以后|另外以后|还有以后|但以后|但是以后|所以以后|记住以后"
    "|今后|^往后|从现在起|从现在开始|从今|^下次记得|^下次别|^下次不要|^下次请|^下次你|我的规矩|长期有效",
)
# Plain substrings of those phrases and of EVERYWHERE, for a first look at a long prompt.
HINTS = (
    "now on|here on|forward|hencef|future|standing|rule|habit|next time|t ever| again|for good|project|repo|session"
    "|以后|今后|往后|从现在|从今|下次|规矩|长期|项目|仓库"
)
# The same words, where they mean "after" or "some other day".
NOT_LASTING = Phrases(
    "in the future…we might|in the future…we may|we might|we may|well…in the future|well…next time|ill…next time"
    "|ill…in the future|in the future…ill|in the future$…i will|might…in the future|may…in the future|so that"
    "|next time i|^before moving forward|^before going forward|to…in the future|could…in the future|future-proof*"
    "|will be…in the future|will…in the future|for next time$…i|the next time the|next time it|next time the"
    "|in future versions|in future releases|in future updates|keep moving forward|ill keep|see you next"
    "|going forward with|moving forward with",
    "完以后|了以后|好以后|动以后|录以后|级以后|新以后|功以后|败以后|束以后|成以后|击以后|年以后|点以后|天以后|秒以后"
    "|钟以后|以后可能|以后也许|以后会|以后要是|以后万一|方便以后|方便日后|方便下次|便于以后|为以后|留到|留给|留着"
    "|下次再说|下次再聊|下次再弄|下次再做|下次再改|下回再说|往后挪|往后移|往后推|往后放|以后的事|以免|免得以后|永远是"
    "|永远都是|永远不会|永远返回|永远为|永远在|长期运行|长期来看|以后不再提示|以后…就…了$|永远不是|永远也|永久删除"
    "|永久链接|永久重定向|下次启动|下次打开|下次登录|下次运行|下次请求|下次加载|下次执行|下次见|下次吧|以后吧"
    "|以后要不要|以后想|以后打算|以后准备|以后还要|以后我再|下次我|下次一定$|长期支持|长期方案|长期目标|从今天的"
    "|从此处|以后再说|以后再弄|以后再做|以后再改|以后再加|以后再补|以后再看|以后再聊|以后再考虑|以后再处理|以后再优化"
    "|以后再讨论|以后再重构|以后再修|以后再写|以后有空|以后有时间|以后有机会|以后有需要|下次发版是|下次是|下次会"
    "|下次…时候$|下次输入|下次…会|永远…不会|永远不知道|永远记不",
)
# It holds each time, though that may mean each time within a task.
HABITUAL = Phrases(
    "always|never|whenever|every time|each time|any time|anytime|by default|default to|in general|generally"
    "|at all times|no matter|regardless of|no exceptions|without exception|under no circumstances|as a matter of"
    "|in all cases|before every|before each|before any|after every|after each|after any|every commit|each commit"
    "|every pr|each pr|every answer|every reply|every response|each answer|each response|every change|all your"
    "|any of my|all my|all the time|consistently|routinely|per commit|per pr|each reply|every message|each message"
    "|every task|each task|every release|every push|every session|in any case$|every new|any new|period$|full stop$"
    "|my default|in every|with every|on every|ever$",
    "每次|每回|每当|一律|一概|始终|总是|凡是|但凡|默认|任何|都要|都得|都用|都先|都别|都不要|都给|都请|都必须|都按"
    "|都应|无论|不管|绝不|绝对不|千万|禁止|严禁|不许|不准|只要…就|一定要|务必|优先|一般|向来|一向|原则上|一贯|平时"
    "|平常|通通|统统|都不|都加|都带|都写|都放|都走|都附|都标|都以|都保|都跟|都让|都来|都把|都单独|都尽量|都只|都记得"
    "|都需要|都直接|一旦|从不|从来|决不|切记|不得|每一次|每天…都|每条|每个…都|统一用|统一按|统一写|统一走|统一放"
    "|统一加|统一采|统一使|统一以|统一 |必须先|前必须|所有…都要|所有…都得|固定用|固定按|一直用",
)
# These make a rule of a phrase even with no verb of command.
EACH_TIME = Phrases(
    "^always$|always$|^ever$|^every time$|every time$|each time$|^in general$|in general$|by default$|^by default"
    "|^never in|^never on|^never with|^never to|^never the|whenever you|whenever i ask|whenever we|whenever youre"
    "|any time you|anytime you|every time you|each time you|every task|each task|you write for me|you do for me"
    "|you build for me|you make for me|you give me|you hand me|you send me|you produce|code you write|anything you"
    "|everything you|what you use|no exceptions|without fail|per commit|per pr|not only here|as usual$"
    "|in every answer|in every reply|i always want|i never want|i always need|i always expect|across the board"
    "|^before every|^before any|^after every|^for every|^for any|with each|with every|on each commit|on every commit"
    "|in each commit|in every commit|for each commit|every pr|each pr|whenever possible|i never allow|i never accept"
    "|i dont allow|i dont accept|i never let|i dont tolerate|i always insist|i require|as a default|unless i ask"
    "|unless i say|unless i tell|unless asked|unless i explicitly|unless i specifically|^prefer…whenever"
    "|^always…when you|before every commit|before each commit|before every push|before each push|after every change"
    "|after each change|after every edit|i dont want to see|i never want to see",
    "每次都要|每次都得|每次都先|一律|一概|凡是|但凡|每当你|每次你|你每次…都要|你每次…都得|向来|一贯|一向|能…就别"
    "|能…就不要|^没我|^未经|^不管…都|^无论…都|每…就…一次|除非我|每回都|每次…都记得|每次…都给我|都…给我$|我要求你"
    "|不接受|每次回答|每次回复|每次汇报|每条回复|每个回答|每次提交|每次改完|每次写",
)
EVERYWHERE = Phrases(
    "every project|all projects|any project|all my projects|all of my projects|my projects|every repo*|all repos"
    "|any repo*|all my repos|my repos|across projects|across repos|every session|all sessions|any codebase"
    "|not just this|not just here|not only this|not just now|not just today|not just for this|not just in this"
    "|whatever the project|which project|which repo*|whatever project|whatever repo*|any of my repos"
    "|any of my projects|all our chats|all our conversations|all our sessions|all chats|all conversations|every chat"
    "|every conversation|all my…projects|all my…repos|all my work|across the board|across all|everything you do"
    "|everything we|anything we work|anywhere$…never|whatever we|no matter the|in any language|all of my repos"
    "|every codebase|each project|my…projects|not just for now|not just this time|any other project"
    "|other projects too|wherever we|wherever i|wherever you|holds everywhere|applies everywhere|goes everywhere"
    "|whatever the repo|whatever the language|whatever the task|any task|all tasks|whichever repo*|whichever project"
    "|regardless of project|regardless of the project|regardless of repo|in all our|all of our conversations"
    "|all of our chats|every one of my",
    "所有项目|任何项目|每个项目|哪个项目|什么项目|所有仓库|任何仓库|哪个仓库|每个仓库|不只是这|不止这|不光是这"
    "|不仅是这|不只这|我的项目都|所有会话|所有的项目|所有…项目|任何…项目|所有对话|所有的对话|每次对话|每个会话"
    "|全部项目|各个项目|别的项目也|其他项目也|不分项目|不限于这|不仅仅是这|不只是今天|不光这|我的…项目|全局适用"
    "|走到哪",
)
# It makes a rule of what was just said.
ADOPTS = Phrases(
    "stick with|stick to|keep it that way|do it that way|do it this way|do it like that|thats how i|thats the way i"
    "|this is how i|how i want|how i like|how i work|the way i like|make that the|make that your|make it the default"
    "|make it your|make this the default|thats the rule|thats a rule|thats my|your default|remember that$"
    "|remember this$|keep to that|the norm|dont do that again|dont do it again|go with that|thats the default"
    "|^remember that i|keep telling you|how many times|^dont do that|^dont$|^stop that|^stop it|^please dont$"
    "|cut it out|cut that out|knock it off|in that order|thats the order|thats what i want|you should too"
    "|so should you|follow that|work that way|work the same way|keep it like that|keep it this way|like that always"
    "|go by that|lets make that|make that standard|lets standardi*|so do that|^do that$|^remember i|^remember my"
    "|^note that i|^keep in mind that i|^remember that my|keep doing that|keep doing it|keep doing this|ive told you"
    "|already told you|^follow it|^please follow|so thats what|thats what you|thats what we use|so use that"
    "|so go with|hold to that|hold yourself|thats the standard|how it should be|how things should|^keep that in mind"
    "|^remember$…me|do the same$|dont do…anymore|dont…that anymore|^please stop$|please stop that|please stop doing",
    "按这个来|按这个办|按这样来|照这个来|照这样|照此|就这么办|就这么来|就这样来|就这么定|都这样|都这么|按这个标准"
    "|按这个规|保持这|沿用|记住|记着|记好|牢记|说过多少|说了多少|跟你说过|说过了|定下来|当成惯例|固定下来|按这个做"
    "|按这个顺序|你也照|你也按|你也这样|你也这么|你也得|你也要|你也一样|照这个|照着来|照着做|照办|按这个|按这套"
    "|按这种|按此|这么来|就按这|就照这|别再这样|不准这样|不要再这样|别这样|改掉|记一下|记下",
)
# A short sentence with one of these is about the sentence before it.
TAGS = Phrases(
    "^just this|^only this|^just for|^only for|^for now$|^always$|^ever$|^every time$|^from now on$|^going forward$"
    "|^no exceptions|that goes for|this goes for|that applies|this applies|^applies to|^same for|^thats a|^do that"
    "|^do this|^do it|^in every|^in all|^not sure|^im not sure|^just a thought|^maybe$|^i guess$|^not just|^i mean"
    "|^goes for|^standing|^house rule|^permanently|^for good$|^forever$|^in general$|^as a rule$|^by default$"
    "|^each time$|^period$|^dunno|^idk|^just saying|^just thinking|^just once|^one-off|^today only|^that one"
    "|^consider that|^consider it|^treat that|^make that|^make it a|^this is a standing|^this is permanent"
    "|^that holds|^this holds|^true for|^everywhere$|^any project|^every project|^all projects|^never again|^not ever"
    "|^thats not|^thats permanent|^follow it|^follow that|^that is permanent|^please always|^and i mean|^same goes"
    "|^that should be|^thats just how|^thats how|^and thats|^it applies|^its a rule|^not negotiable|^non-negotiable"
    "|^without fail",
    "^就这一次|^仅限|^只限|^以后都$|^以后也是|^以后也一样|^所有项目|^不过…不确定|^还没想好|^随口|^这是…规矩|^这是底线"
    "|^长期|^一直|^没有例外|^每次都$|^每次都是|^这条|^哪个项目|^任何|^今后也|^往后都|^以后都这|^以后注意|^下不为例",
)
# So is one that opens with these.
ANAPHORS = Phrases(
    "^thats|^that is|^that goes|^that holds|^that applies|^this is|^this goes|^this applies|^its|^it goes|^consider"
    "|^treat that|^treat this|^i mean|^do that|^do this|^same",
    "^这是|^这条|^这个要|^这点|^都这",
)
FOR_NOW = Phrases(
    "this time|for now|right now|for the moment|at the moment|for the time being|just this once|this once|just once"
    "|today|tonight|tomorrow|this week|this sprint|this afternoon|this morning|this session|this conversation"
    "|this chat|this task|this round|this run|this turn|this pr|this commit|this change|this branch|this ticket"
    "|this fix|this case|this release|this review|this answer|this question|this demo|one-off|this reply"
    "|this response|this message|this file only|this bug|this feature|this hotfix|this migration|this refactor"
    "|this job|this month|this weekend|this evening|this instance|this particular|an exception|for the demo"
    "|while we debug|while were|in the meantime|meanwhile|asap|before lunch|at this stage|for once|on friday"
    "|by friday|by monday|next week",
    "这次|这回|本次|此次|这一次|暂时|暂且|今天|今晚|明天|这周|本周|眼下|目前先|现在先|先这样|这轮|本轮|这个任务"
    "|当前任务|这个会话|本会话|这个 pr|这个分支|待会|等会|等下|一会儿|这一版|这版|这两天|破例|例外一次|就一次|这一回"
    "|这一轮|这条简单|这把|这趟|这会儿|这阵子|这几天|这个月|本月|这个迭代|这个版本|这个需求|这个 bug|这道题|这个问题"
    "|这题|回来之前|回来前|赶时间|眼前|先凑合|先顶|先放|先跳过|姑且|现阶段|接下来的|下周|周五前",
)
REPOSITORY = Phrases(
    "this repo*|this project*|this codebase|this code base|this monorepo|this service|this app|this package"
    "|this library|this crate|this team|the repo|the repos|the repository|the project|the projects|the codebase"
    "|the monorepo|our|^we use|^we dont|^we always|^we never|^we keep|^we run|^we deploy|^we follow|^we only"
    "|^we prefer|we use|the team|^here|in here|around here|company|this module|this org|this workspace|this directory"
    "|this folder|this stack|this site|this api|this client|my team|my coworker|my colleague|my boss|my manager"
    "|my lead|my friend|my teammate|the ci|^ci|^the maintainers|used here|use here|work here",
    "这个仓库|本仓库|该仓库|这仓库|当前仓库|这个项目|本项目|该项目|这项目|当前项目|^项目|^仓库|这个 repo|这个代码库"
    "|这个服务|这个工程|这个库|咱们项目|团队|公司|这里|这边|这个模块|本模块|这套代码|这个系统|这个目录|我们组|组里"
    "|同事|老板|领导|朋友|组长|甲方|咱们仓库|仓库里|项目里|项目中|项目的|^我们|我们的|我们项目|我们用",
)
# These confine a rule to one place, and the next to one occasion.
ONE_PLACE = Phrases(
    "this repo*|this project*|this codebase|this code base|this monorepo|this service|this app|this package"
    "|this library|this crate|this module|this file|this function|this team|our repo|our codebase|our project|our ci"
    "|our api|our team|our app|our service*|in the repo|the project|in here",
    "这个仓库|本仓库|该仓库|这仓库|当前仓库|这个项目|本项目|该项目|这项目|当前项目|这个 repo|这个代码库|这个服务"
    "|这个工程|这个模块|这个文件|这个函数|这个接口|这个页面|我们项目|我们团队|我们组|咱们项目|项目里",
)
ONE_OCCASION = Phrases(
    "this session|this conversation|this chat|this task|this pr|this branch|this sprint|this week|for today"
    "|rest of today|rest of the day|until the|until we|until this",
    "这个会话|本会话|这次对话|本次对话|这个任务|这个分支|这周|今天之内",
)
POINTS = Phrases(
    "this|these|those|that one|that file|that function|that test|that line|the above|above$|below$|the following"
    "|option a|option b|option 1|option 2|the first one|the second one|the second|the latter|the former|line 1*"
    "|the first option|the first approach|the other one|the old|the failing|that error|that bug|that commit"
    "|that branch|that change|that last|the last commit|the rewrite|here$",
    "这个|那个|这段|那段|这行|这几|这些|那些|这份|这条|这里|那里|这块|这部分|这张|这篇|这两|该文件|该函数|上面|下面"
    "|以下|如下|刚才的|方案|第一种|第二种|第一个|第二个|前者|后者|当前",
)
# What the program under work is to do, as against what the agent is to do.
PRODUCT = Phrases(
    "the user|a user|users|the customer|customers|the app|the button|the page|the endpoint|the function|the method"
    "|the server|the client|the api|the component|the modal|the dialog|the form|the script|the handler|the service"
    "|the parser|the cache|the request|the field|the ui|the cli|the program|the worker|the bot|the sidebar"
    "|the dropdown|the input|the loop|the flag|the hook|it should|it must|make it|^return|always return*"
    "|never return*|is clicked|is called|endpoint|should return|must return|the tooltip|the header|the footer"
    "|the navbar|the system|the site|the tool|the game|the player|the table should|the backend|the frontend"
    "|the daemon|the pipeline|the cron|cron job|localstorage|checkbox|implement that|implement it|implement this"
    "|on startup|on load|on click|on submit|on save|logs in|signs in|the default…to|default value|visitors|admins"
    "|the job runs|the job should",
    "页面|按钮|弹窗|服务端|客户端|表单|程序|系统|点击|登录|启动时|默认值|^让|设为|设成|导航栏|侧边栏|菜单|输入框"
    "|登录框|窗口|界面|首页|定时|凌晨|订单|会员|账号|上传|下载|刷新|加载|跳转|显示在|应用|游戏|这个功能|实现一下|用户"
    "|接口…返回|接口要|请求都|请求时|请求失败|缓存|都返回|要返回|列表页|列表默认|默认…改成|该返回",
)
# A weaker sign that it holds only for now.
SOON = Phrases(
    "^now|now$|later$|yet|until|till|til|when youre done|when you are done|once youre done|when done|when you finish$"
    "|when finished|while im|while i am|temporar*|for the next|for the rest of|this one|at this point",
    "临时|马上|赶紧|回头|手头|期间|先别|先不|稍后|结束前|结束之前|下班前|^现在|下午",
)
