"""The small words of languages other than English and Chinese, which say nothing about a text's subject."""

from collections.abc import Collection

_LISTS = (
    # German
    """aber alle als am auch auf aus bei bin bis bitte da damit danke dann das dass dein dem den denn der des
    die dies diese dieser doch du durch ein eine einem einen einer einmal er es etwas für gibt habe haben hast
    hat hier ich ihr im immer ist ja jetzt kann kannst kein keine können könntest mal man mehr mein mich mir mit
    muss möchte nach nein nicht nichts noch nochmal nun nur ob oder schon sehr sein sich sie sind soll um und
    uns vom von vor war warum weil weiter wenn wer werden wie wieder wir wird wo wurde zu zum zur über""",
    # French
    """ai alors au aussi aux avec bien c ce cela ces cette comme comment dans de des donc du elle en encore est
    et faire fait faut fois il j je l la le les leur maintenant mais merci moi mon n ne non nous ou oui où par
    pas peut peux plaît plus pour pourquoi pourrais pouvez qu quand que qui quoi sa sans se ses si son sont sur
    te tout tu un une vous y à ça être""",
    # Spanish
    """ahora al algo aquí como con cuando cómo de del donde el ella en es esa ese eso esta este esto está favor
    gracias hacer hay la las le lo los mi muy más nada nuevo o otra otro para pero podrías por porque puede
    puedes que qué se ser si sin sobre son su sus sí también te tiene todo tu un una uno vez y ya yo""",
    # Portuguese
    """agora ainda ao aqui com como da das de dos e ela ele em essa esse esta este está eu favor fazer foi isso
    isto já mais mas meu muito na nas nos novamente novo não o obrigado os ou outra para pela pelo pode poderia
    por porque quando que se sem ser seu sim sua são também tem tudo um uma vez você é""",
    # Italian
    """adesso al alla anche ancora che chi ci come con cosa da dal dei del della di e era fare favore gli grazie
    ha ho il io l la le lo ma mi nel nella non nuovo o ora per perché più potresti puoi quando questa questo se
    si sono su sul sì ti tutto un una uno volta è""",
    # Dutch
    """aan al alsjeblieft als bij dan dat de deze die dit door een eens en er geen hebben heeft het hier hoe ik
    ja je jij kan keer kun kunt maar meer met mij moet naar nee niet nog nu om ook op te uit van voor waarom wat
    weer wel wij wordt zijn zo""",
    # Polish
    """ale bardzo być co czy dla dlaczego dziękuję gdzie jak jest jeszcze już kiedy mi może możesz na nie od
    oraz po proszę przez raz się są ta tak tego ten teraz tu tym w z za znowu że""",
    # Turkish
    """ama ben bir bu da daha de değil evet gibi hayır her ile için kez ki lütfen mi misin musun mı mısın nasıl
    ne neden niye o olarak sen tekrar teşekkürler var ve veya ya yok çok şimdi şu""",
    # Russian
    """а бы был была было быть в вот все всё вы где да давай для до его если есть еще ещё же за здесь и из или
    как ко когда ли меня мне можешь можно мы на надо не нет но ну нужно о он она они опять от по пожалуйста
    почему при раз с сейчас снова спасибо так там теперь то тоже тут ты у уже что чтобы это этот я""",
)
# One such word may well be an English one, such as "bin", "comment" or "door".
_LEAST_WORDS = 2


def function_words(words: Collection[str]) -> set[str]:
    """Return those of a text's lower-case `words` that are small words of the language that it is in."""
    own = set(words)
    found = max((own.intersection(listed.split()) for listed in _LISTS), key=len)
    return found if len(found) >= _LEAST_WORDS else set()
