"""Which file of a hand-in is the bot: its *entry*.

The convention is the same for every language. If bot.toml has a `run` line, that decides. If not,
the entry is the highest-ranked file that answers hello, unless a file above it is plainly a bot
with a mistake. Then that failure is reported, so that no sparring partner plays in its place.
It is no mistake that this machine lacks a toolchain or a library: the author's own build may play.

`search.find_entry` goes through these steps:

1. `starters`: an untouched starter is put aside, if its author's own bot came with it.
2. `candidates`: the files are ranked by what they are called and what they hold. Nothing runs, so
   a build that is told no entry goes by this step alone.
3. `tryout`: a candidate is built and sent hello. `search` says which are, and in what order.
4. `verdict`: from the tryouts follow the entry and the warnings for its author.
"""
