"""English word lists, most of them from the two papers."""

# LingMess: pronouns of one group can refer to the same entity.
PRONOUN_GROUPS = (
    ("i", "me", "my", "mine", "myself"),
    ("you", "your", "yours", "yourself", "yourselves"),
    ("he", "him", "his", "himself"),
    ("she", "her", "hers", "herself"),
    ("it", "its", "itself"),
    ("we", "us", "our", "ours", "ourselves"),
    ("they", "them", "their", "themselves"),
    ("that", "this"),
)
STOP_WORDS = (
    *("'s", "a", "all", "an", "and", "at", "for", "from", "in"),
    *("into", "more", "of", "on", "or", "some", "the", "these", "those"),
)

# Xu & Choi's pronoun analysis.
SINGULAR_PRONOUNS = frozenset(
    [*PRONOUN_GROUPS[0], *PRONOUN_GROUPS[2], *PRONOUN_GROUPS[3], *PRONOUN_GROUPS[4], "yourself"]
)
PLURAL_PRONOUNS = frozenset([*PRONOUN_GROUPS[5], *PRONOUN_GROUPS[6], "theirs", "yourselves"])
AMBIGUOUS_PRONOUNS = frozenset(["you", "your", "yours"])

PERSONAL_PRONOUNS = SINGULAR_PRONOUNS | PLURAL_PRONOUNS | AMBIGUOUS_PRONOUNS
POSSESSIVE_ENDINGS = ("'s", "’s", "'", "’")
