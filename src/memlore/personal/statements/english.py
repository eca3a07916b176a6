"""English words by their part in a sentence, in lower case and without apostrophes."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These may stand before the verb of an order.
LEAD_INS = _words(
    """please pls plz kindly and but so also then ok okay oh hey btw just now actually yes yeah well first again
    seriously instead definitely simply really claude generally usually normally honestly only ugh look"""
)
# Verbs that say how to work, and verbs that mostly ask for one piece of work.
MANNER_VERBS = _words(
    """use prefer avoid keep stick follow favor favour default ask wait treat assume be answer reply respond speak
    talk address lead start begin end finish put skip leave include omit cite prefix sign squash rebase pin quote
    indent name format wrap flag warn confirm mention express present report state stay limit drop cut spare reach lay
    propose refrain resist minimize minimise prioritize prioritise"""
)
TASK_VERBS = _words(
    """give go add fix write create make implement build run check read look find search show tell explain list update
    change remove delete rename move refactor review test commit push pull merge open close install deploy generate
    convert debug investigate help try set get send print summarize summarise translate rewrite replace revert bump
    split clean sort verify validate document describe compare analyze analyse continue do take let work call lint
    reproduce outline draft plan branch stage back save store log handle return double-check ensure point bold spell
    number group link note remind ping notify provide offer suggest paste output display break switch pick choose
    apply edit modify touch stop consult grep comment annotate type scan inspect upgrade migrate copy turn walk
    spellcheck benchmark profile measure snapshot tag label isolate mock stash fetch sync clone prove record mark
    highlight attach share recommend challenge correct question think consider remember"""
)
# After "always" or "never", these show a remark and no order.
NOT_VERBS = _words(
    """mind been seen happy glad there here nice fun up had heard thought knew got saw the a an on in at true false
    null same done was is has did good"""
)
NEGATIONS = _words("dont avoid")
DETERMINERS = _words("the this that these those its their our both two three some")
# "The" before one of these names a part of any task, and no particular thing.
ROUTINE_NOUNS = _words(
    """tests test linter linters lint formatter type typechecker diff diffs plan changelog docs documentation readme
    conclusion answer result results summary point end top bottom start beginning code command commands commit full
    whole entire reason reasoning why tradeoffs trade-offs details explanation fix change changes root same standard
    imperative first last language bottom-line main pleasantries preamble fluff basics build suite file files line
    lines source output exact relevant simplest smallest latest recap apologies filler risks options steps body
    existing disclaimers caveats jargon intro niceties emojis apology flattery praise smalltalk small explanations
    subject ticket issue pr branch terminal shell way time lockfile stdlib verdict tldr metric oxford"""
)
# Words that end in "s" and name no class of things.
NOT_PLURALS = _words(
    """is was has does its this as us yes always unless plus less thanks please process access pass class status
    address across perhaps sometimes previous various yours thats whats lets theres heres analysis postgres redis js
    aws kubernetes macos ios css https cors dns tls pandas express progress success focus worries doubts problems"""
)
CONDITIONS = _words("when whenever before after while if once unless")
FILE_SUFFIXES = _words("""py ts tsx js jsx go rs java rb c h cpp cs json yaml yml toml txt csv html css sh sql vue""")
EVERYDAY_FILES = _words("node.js next.js vue.js package.json pyproject.toml requirements.txt")
NOT_GERUNDS = _words("something anything nothing everything string thing morning")
