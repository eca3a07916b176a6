"""How people doubt, praise, report and ask, as against insisting. See `Phrases` for the notation."""

from memlore.personal.phrases import Phrases

HEDGES = Phrases(
    "i think|i feel|i guess|i suppose|i wonder|i suspect|i reckon|i find|ive found|i noticed|ive noticed|maybe"
    "|perhaps|probably|possibly|might|seem|seems|seemed|feels|kind of|kinda|sort of|sorta|not sure|unsure|im thinking"
    "|thinking about|leaning|starting to|tempted|wondering|would be nice|itd be nice|would be better|could be"
    "|arguably|sometimes|tend to|tends to|imo|imho|in my opinion|in my experience|not a fan|not a big fan"
    "|not a huge fan|not crazy about|i wish|ideally|idk|i dont know|dunno|hmm|on the fence|growing on me|wouldnt mind"
    "|wouldnt hurt|i dont love|a bit|a little|somewhat|considering|lately|i dont think|part of me|tbh|to be honest"
    "|come to think|talked out of|could be convinced|could go either way|not set on|not married to|no strong"
    "|not fussed|dont mind|whatever$|or something|i dont really|not really|im not sold|not convinced|torn|toying with"
    "|debating|warming|coming around|im beginning to|i imagine|i bet|id say|i believe|apparently|supposedly|ive heard"
    "|i heard|i read|they say|would be|wouldve|would have|could probably|could use|could stand|we could|you could"
    "|may be|may want|i may|every now and then|once in a while|occasionally|now and then|a tad|slightly|fairly"
    "|for some reason|just saying|just a thought|just thinking|food for thought|who knows|we ll see|well see|not keen"
    "|not wild about|not big on|not the biggest|havent decided|undecided|these days|more and more|meh|eh|half tempted"
    "|half thinking|itd|it would help|would help|at some point|ugh|im not so sure|not entirely|not totally|actually$"
    "|somehow|oddly|funny enough|turns out|in hindsight|in retrospect|looking back|back and forth|mixed feelings"
    "|two minds|ive been meaning|been thinking|been trying|been enjoying|usually id|im inclined|inclined to|i lean"
    "|ive started|i keep thinking|makes me think|got me thinking|jury is|jurys|for what its worth|fwiw|ngl"
    "|no big deal|not a big deal|not a dealbreaker|either way|either is fine|doesnt really matter|up to you"
    "|i could live|can live with|honestly$|if im honest|to me$|can be a|can get|gets a bit",
    "觉得|感觉|好像|似乎|也许|或许|可能|大概|貌似|说不定|没准|不确定|说不好|有时候|有时|偶尔|有点|有些|在想|在考虑"
    "|倾向|是不是|要不|会不会|看起来|看来|应该会|估计|没想好|不太|还不错|蛮|最近|个人认为|我认为|要是…就好|说不准"
    "|说实话|老实说|讲真|倒是|还行|也不是不行|也行|也可以|也不错|无所谓|都行|随便啦|再看看|再想想|没定|还没决定|纠结"
    "|犹豫|拿不定|琢磨|寻思|想着|听说|据说|用着|用起来|越来越|总觉|好点吧|一点吧|些吧|就好了|的话…更|的话…好|未必"
    "|不一定|不见得|怀疑|个人感觉|多少有|稍微|兴许|或者说|也说不|要是能|如果能|可以考虑|可以试试|挺好|挺顺|挺不错"
    "|挺方便|挺香|挺喜欢|挺烦|挺舒服|挺清|考虑一下要|考虑要|考虑改|考虑换|考虑用|不怎么|偏向|有人说|有点心动|好像也"
    "|其实也|可能吧|吧我觉得|个人|早知道|回头想想|现在想想|想想|仔细想|还可以|要是…就更好|要是…更好|不太确定|见仁见智"
    "|看情况|随你|不强求|没啥所谓|没所谓|随口|瞎想|说说而已|谈不上|不太感冒|确实",
)
# Thinking aloud, though it may look like a question.
MUSINGS = Phrases(
    "i wonder|im wondering|^maybe|^perhaps|^might be|i guess|i think|or something",
    "我在想|在考虑|琢磨|寻思|是不是该|是不是应该|是不是更|是不是好|是不是太|会不会更|会不会好|会不会比|^要不|说不准"
    "|不知道是不是|感觉是不是|是不是…有点|是不是…太|是不是…更|会不会…更|会不会…太|会不会…好",
)
# These leave no doubt that an order is meant.
FIRM = Phrases(
    "always|never|dont|do not|stop|must|please",
    "别|不要|不许|不准|不得|禁止|严禁|必须|务必|一律|一定|都要|都得|就得|请|记得|统一|优先|尽量|都用|都按|先问|问我",
)
# Said of a way of working, these make an opinion of a remark.
VALUES = Phrases(
    "better|best|nicer|nice|cleaner|clearer|easier|safer|simpler|faster|neater|tidier|handy|useful|helpful|worth"
    "|more…than|more readable|more reliable|more stable|more natural|more pleasant|overkill|annoying|noisy"
    "|distracting|overrated|too long|too much|too many|too verbose|too wordy|too formal|too short|too terse"
    "|too chatty|wordy|verbose|prefer*|i like|liking|liked|i love|i hate|dislike|fan|rather|should|good idea"
    "|good habit|the way to go|way to go|leaning|unnecessary|pointless|bother*|less|fewer|shorter|growing on me"
    "|i dont love|not crazy about|crazy about|hard to read|a bit long|a bit much|switch*|help$|helps|than|quicker"
    "|slower|lighter|harder|saner|smoother|clunky|ugly|messy|cluttered|tedious|overwhelming|dense|excessive|much$"
    "|long$|long-winded|stiff|robotic|preachy|chatty|formal|enjoy*|i dont like|not keen|not wild about|not big on"
    "|not sold|i wish|earlier|sooner|saved us|save us|pain|good$|great$|fine$|bad|habit|readable|grown on|go with"
    "|smaller|works well|work well|suits me|my thing|my style|underrated|more$|more often|more detail*|little more"
    "|bit more|too…for me|too detailed|too technical|too dense|too big|too eager|too cautious|tired of|sick of|fed up"
    "|a lot of|so many|so much|lots of|would help|probably help|appreciate*|loved|helped|i miss|fond of|not into"
    "|im into|clicks|clicked|pleasant|painful|clumsy|a waste|wasteful|a hassle|a chore|hard to follow|easy to follow"
    "|easy to read|solid$|decent|neat|cool$|appeal*|smarter|wiser|sensible|makes sense|make sense|makes more sense"
    "|elegant|intuitive|convenient|comfortable|tempting|attractive|superior|worse|fussy|heavy|heavyweight|bloated"
    "|irritating|grating|off-putting|refreshing|skim*|id want|id like|wouldnt mind|wouldnt hurt|longer than|good to"
    "|a lot$|nice to",
    "更|比较|好用|好些|好点|好一|不错|挺好|顺手|舒服|方便|靠谱|省事|清楚|清晰|喜欢|讨厌|烦|啰嗦|太长|太多|太短|多余"
    "|没必要|应该|倾向|习惯|合适|值得|有点长|有点多|改用|换成|好看|难读|费劲|比…好|比…快|比…稳|香|胃口|清爽|省心|省时"
    "|容易|好懂|易懂|易读|直观|优雅|干净|整洁|稳|还行|不是不行|也行|也可以|太|过于|累|乱|花哨|别扭|生硬|繁琐|麻烦"
    "|冗长|顺眼|好$|好吧|比…些|比…点|不爱|有用|有帮助|利索|踏实|安全些|快些|快一|一点$|一些$|点$|些$|偏长|偏多|偏好"
    "|养成|是不是该|也许该|可能该|有点少|真快|真香|真好|浪费|听懂|看懂|看得懂|看不太懂|不怎么看|偏向|心动|效率|受用"
    "|折腾|碍眼|累赘|头疼|多了点|长了点|满意|爽|喜好|好记|好读|好维护|还可以|好理解|明白|不感冒|感冒|想先|更好|合理"
    "|划算|轻松|安心|放心|保险|自然|亲切|正式|简洁|省得|吵|多了|要是…就好|能…就好",
)
COMPARES = Phrases(
    "than|better|nicer|cleaner|clearer|easier|safer|simpler|neater|prefer|leaning|fan of|way to go|growing on me"
    "|i wish you*|appeals to me|smarter|wiser|more readable|more pleasant|suits me|suit me|go back and forth",
    "更|比…好|比…些|比…点|比…稳|比…快|比…顺|比较好|比较顺|比较稳|好用|顺手$|顺手的|省心|好一点|好一些|好些|好点|舒服"
    "|还行|还不错|挺好|是真快|是真香|是真好|真好用|挺清楚|挺不错|挺方便|挺烦|有点啰嗦|有点浪费|比较容易|比较清楚"
    "|比较方便|比较舒服|比较省|是干净|些$|还可以$|就更好了|要是…就好了",
)
FAULTS = Phrases(
    "bug is|the bug|the issue|the problem|the error|the cause|fails|failing|failed|crash*|broke*|hangs|leak*|race"
    "|timeout|times out|throws|flaky|wrong|stuck|not working|doesnt work|caused|missing|bug in|a bug|an error"
    "|erroring|freez*|slow$|is down|is off|the culprit|root cause|typo|undefined|null|exception$|deadlock|corrupt*"
    "|stale|expired|misconfigured|outdated|out of date|forgot|misread|you missed|already|regression$|the reason"
    "|due to|because of|is coming from|comes from|500|404|it returns|always returns|still returns|never returns"
    "|is returning|keeps returning",
    "报错|失败|崩|挂了|挂掉|超时|卡住|卡死|有问题|问题出在|问题在|原因|导致|泄漏|不对|不生效|没生效|出错|白屏|不工作"
    "|跑不|写错|搞错|弄错|漏了|少了|忘了|没装|没配|没清|没加|没启动|没更新|过期|冲突了|死锁|闪退|异常$|丢了|丢失"
    "|不见了|一直涨|变慢|很慢|太慢|打不开|连不上|不通|坏了|引起|造成|的锅|的问题|有 bug|个 bug",
)
ASKS = Phrases(
    "^why|^how do|^how does|^how can|^how to|^how should|^is it|^is there|^are there|^should i|^should we|^do you"
    "|^does|^did|^do i|^do we|^isnt|^arent|^can i|^whats|^hows|^how come|^how many files|^how much|^how long|^do they"
    "|^any idea*|^anyone|^what is|^what are|^what does|^what do|^what should|^which one|^which is|^where is"
    "|^where are|^where do|^who is|^how could|^how would",
    "吗$|呢$|为什么|为啥|什么区别|是什么|哪个好|哪个更|哪种|要不要|有没有|多少$|啥|是不是…都|是否|哪里|哪儿|几个"
    "|对不对$|来着$|什么$|什么意思|干嘛|干什么|什么时候$|怎样$|怎么样$|怎么办|怎么做|怎么写|怎么弄|怎么用|怎么回事"
    "|怎么会|^怎么|怎么…来着|该怎么|是怎么|^如何|该如何|是如何|如何$",
)
# A question in form, and a request in intent.
REQUESTS = Phrases(
    "can you|could you|would you|will you|can we|could we|ok$|okay$|got it$|how many times",
    "能不能|可不可以|能否|可以…吗|能…吗|好吗|行吗|可以吗|好不好|行不行|知道吗|明白吗|懂吗|多少遍|多少次",
)
# What follows these is someone else's rule, or one to be built into the program.
REPORTED = Phrases(
    "docs say|doc says|readme says|guide says|spec says|comment says|it says|he says|she says|he said|she said"
    "|they said|says to|said to|according to|showing that|assert that|fix that|fix it$|fix this|implement that"
    "|implement it|implement this|to say|that says|add a rule|add a note|add a line|add a check|add a hook"
    "|write a test|write a rule|set up a|configure",
    "里说|上说|里写着|上写着|他说|她说|人家说|提示说|检查…是不是|看看是不是|验证|断言…是|帮我配|配一下|配置一下"
    "|写个脚本|加个钩子|加一条规则|写个用例|写个测试|他们|她们|别人",
)
# What the user will do is no rule for the agent.
OWN_PLANS = Phrases(
    "ill|i will|im going to|well$|we will|we want to|we plan|i plan|i hope|hopefully",
    "我会|我打算|我准备|我们会|我们打算|我自己",
)
SECRETS = Phrases(
    "my password|my api key|my token|my…token is|password is|key is|my ssn|my credit card|my card number|my passport"
    "|my home address|my phone number|my salary",
    "密码是|密钥是|我的密码|我的密钥|我的 token|身份证|银行卡|手机号是|住址",
)
# A verdict on the last answer may hint at a preference.
PRAISE = Phrases(
    "i liked|i loved|i really liked|was nice|was handy|was great|was too|was a bit",
    "挺喜欢|很喜欢|挺好|不错|有点",
)
