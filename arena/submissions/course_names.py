"""How each course system names a file or folder in its download. `who` or `id` says whose it is."""

# The markers have changed their case over the years.
CANVAS = r"(?is)(?:(?P<who>.*?)_\d+|(?:LATE_)?anon_(?P<id>[^\W_]+))_(?:\d+_.+|(?:text|link)\.html)"
# Those who are in no group hand in as the default group, which has no id.
MOODLE = r"(?s)(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?"
# The word `attempt` is in the teacher's language.
BLACKBOARD = r"(?s)(?P<who>.+?)_[^_\d]+_(?P<time>20\d\d(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
# A name and a file's name may hold " - " too. The time is the first part with a year and a clock.
BRIGHTSPACE = (
    r"(?s)(?P<id>\d+)-(?P<folder>\d+) ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}(?<!\d)20\d\d(?!\d)(?:(?! - ).){0,20}\d\d(?:(?! - ).){0,10})"
    r"(?: - (?P<file>.+))?"
)
GRADESCOPE = r"submission_(?:(?P<id>\d+)(?:\.[\w.]+)?|metadata\.yml)"

# If two fit as many names of a download, it is taken for the earlier system's.
PATTERNS = {
    "moodle": MOODLE,
    "blackboard": BLACKBOARD,
    "brightspace": BRIGHTSPACE,
    "gradescope": GRADESCOPE,
    "canvas": CANVAS,
}
