"""A look at a prompt that takes microseconds, and spares most prompts the loading of the judge's tables."""

# A longer prompt is a brief or a paste, where only a rule that says outright that it lasts is taken.
_SHORT = 600
_END_CHARACTERS = 3000

# Parts of phrases, in lower case, where a space also stands for punctuation.
_OUTRIGHT = (
    "now on|here on|forward|hencef|future|standing|rule|habit|next time|t ever| again|for good|project|repos|any repo"
    "|every repo|以后|今后|往后|从现在|从今|下次|规矩|长期|项目|仓库"
)
_ANY = (
    " always| never| ever| each | any| whe| whatever| if | unless| before | after | until| default| in general| usual"
    "| all my| all our| all of| across| per | permanent| policy| long run| hard no| not just| negotiable| exception"
    "| from here| from this| from today| starting| remember| stick| thats | follow| order| how i | way | dont | do not"
    "| stop | quit | no | avoid| only | should| must| need| prefer| like| love| hate| want| rather| than | over | fan "
    "| use | keep | skip | ask | be | treat| assume| leave| put | include| lead| start| end | pin | sign| squash| rebas"
    "| answer| repl| respon| talk| speak| call me| address| my | im | i am | ive | id | i go| you | your | with me"
    "| to me| think| feel| guess| maybe| perhaps| probably| might| seem| kind| sort| bit | too | sure| wish| wonder"
    "| sometimes| tend| been | was | stand | routine| hm| youre | later "
    "| better| nice| easier| cleaner| honestly| lately| would| could| commits | prs | env "
    "|已后|后面|后续|之后|每|一律|一直|一般|统一|默认|永|任何|所有|凡|总是|始终|向来|一贯|一向|平时|通常|习惯|固定|底线|例外|记|按|照"
    "|别|不要|不许|不准|不用|不得|不能|禁|必|务|尽量|优先|少|都|就|前|时|先|只|要|得|喜欢|讨厌|偏|烦|叫我|喊我|称呼|我是|我的|你|回答"
    "|回复|解释|注释|觉|像|似|也许|可能|或许|有点|更|比|挺|太|还行|还可以|最近|其实|倒是|确实|说实话|用"
)
_PLAIN = str.maketrans({**dict.fromkeys(',.;:!?()"`*\n\t', " "), "'": "", "’": ""})


def may_hold_rule(prompt: str) -> bool:
    """False only where the judge is all but sure to say `skip`."""
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = prompt[:_END_CHARACTERS] + prompt[-_END_CHARACTERS:]
    text = f" {prompt.lower().translate(_PLAIN)} "
    cues = _OUTRIGHT if len(prompt) > _SHORT else f"{_OUTRIGHT}|{_ANY}"
    return any(cue in text for cue in cues.split("|"))
