"""Words too common to tell one entry from another."""

_ENGLISH = """
a about after again all also am an and any are as at be because been before being both but by can could d did do does
doing don down during each for from had has have having he her here hers him his how i if in into is it its just ll m me
more most my no nor not now of off on once only or other our ours out over own re s same she should so some such t than
that the their theirs them then there these they this those through to too under until up us ve very was we were what
when where which while who whom whose why will with would you your yours
"""
_CHINESE = """
我们 你们 他们 什么 怎么 么样 如何 哪个 哪些 哪里 为什 是什 是不 不是 是否 这个 那个 这些 那些 一个 一下 可以 的是
有没 多少 的 了 是 吗 呢 吧 和 在
"""

STOP_WORDS = frozenset(_ENGLISH.split() + _CHINESE.split())

_TURNING = "after all before but down from never no nor not off on once only or out over t to under until up 不是"
TURNING_WORDS = frozenset(_TURNING.split())
"""Small words that can turn a statement into its opposite."""

_CHORES = """
add ahead already anything ask back better branch bug change changes check code commit could create current diff done
else error everything explain file files fill find first fix follow following get give go going good help implement
issue keep know last let like look looks main make mean might need new next ok okay one please pr problem project push
put read really remove repo review right run say see show something start still sure take tell test tests thing things
think time try update us use used using want way well whether without work works write yes
帮我 请你 看看 看下 修改 代码 问题 现在 需要 应该 然后 还是 就是 如果 时候 已经 没有 文件 提交 测试 当前 这里 目前 实现
"""
CHORE_WORDS = frozenset(_CHORES.split())
"""Words that are in prompts about any project, and so are no sign that a prompt is about a memory."""
