"""English words and common first names that tell a person's gender."""

MALE, FEMALE = "male", "female"
OTHER_GENDER = {MALE: FEMALE, FEMALE: MALE}

_PRONOUNS = {
    **dict.fromkeys(["he", "him", "his", "himself"], MALE),
    **dict.fromkeys(["she", "her", "hers", "herself"], FEMALE),
}
_PAIRS = """
he:she himself:herself man:woman men:women boy:girl boys:girls father:mother fathers:mothers
dad:mom daddy:mommy papa:mama son:daughter sons:daughters brother:sister brothers:sisters
husband:wife husbands:wives uncle:aunt uncles:aunts nephew:niece grandfather:grandmother
grandpa:grandma grandson:granddaughter boyfriend:girlfriend king:queen kings:queens prince:princess
duke:duchess emperor:empress gentleman:lady gentlemen:ladies male:female males:females sir:madam
mr:ms mr.:ms. actor:actress waiter:waitress widower:widow monk:nun spokesman:spokeswoman
chairman:chairwoman businessman:businesswoman congressman:congresswoman policeman:policewoman
"""
_MALE_TO_FEMALE = dict(pair.split(":") for pair in _PAIRS.split())
# "her" and "his" are missing, because each has two counterparts.
COUNTERPARTS = {
    **_MALE_TO_FEMALE,
    **{female: male for male, female in _MALE_TO_FEMALE.items()},
    "him": "her",
    "hers": "his",
    "mrs": "mr",
    "mrs.": "mr.",
    "mum": "dad",
    "guy": "woman",
}
TITLES = frozenset(
    """
    dr dr. doctor professor prof. president senator governor judge justice captain general major
    colonel officer minister secretary prime chief lord miss saint st. pope bishop reverend mayor
    """.split()  # noqa: SIM905
)

_MALE_NAMES = """
Aaron Adam Ahmed Alan Albert Andrew Anthony Antonio Arjun Arthur Benjamin Brett Brian Bruce Carlos
Charles Christopher Craig Daniel David Dennis Derrick Diego Dmitri Donald Douglas Edward Eric Ethan
Frank Gary George Gregory Hassan Henry Hiroshi Hunter Ian Ibrahim Ivan Jack Jacob James Jason
Jeffrey Joel John Jonathan Jose Joseph Joshua Juan Justin Keith Kenji Kenneth Kevin Kwame Kyle Larry
Lawrence Leo Liam Logan Lucas Luis Marco Matthew Michael Mohammed Nathan Neil Nelson Nicholas Nick
Noah Oliver Omar Patrick Paul Pedro Peter Philip Rahul Randy Raymond Richard Robert Roger Ronald
Ryan Samuel Scott Sean Simon Stephen Steven Thomas Timothy Tom Victor Vincent Walter William Yusuf
"""
_FEMALE_NAMES = """
Abigail Aisha Alice Amanda Amara Amy Ana Andrea Angela Anna Barbara Betty Brenda Camila Carmen Carol
Caroline Carrie Catherine Charlotte Chloe Christine Claire Cynthia Deborah Diana Donna Dorothy Elena
Elizabeth Emily Emma Erin Eva Fatima Felicia Hannah Helen Ingrid Isabella Jane Janet Jennifer
Jessica Julia Karen Katherine Katrina Kayla Laura Lauren Leila Linda Lindsey Lisa Lucy Margaret
Maria Martha Mary Megan Mei Melissa Michelle Monica Nadia Nancy Naomi Natalie Nicole Olga Olivia
Pamela Patricia Priya Rachel Rebecca Rosa Ruth Samantha Sandra Sarah Sharon Sofia Sophie Stephanie
Susan Tanya Teresa Valerie Victoria Yuki Zainab Zoe
"""
FIRST_NAMES = {MALE: tuple(_MALE_NAMES.split()), FEMALE: tuple(_FEMALE_NAMES.split())}
_GENDER_OF_NAME = {name: gender for gender, names in FIRST_NAMES.items() for name in names}


def gender_of_word(word: str) -> str | None:
    """The gender of a personal pronoun, or None for any other word."""
    return _PRONOUNS.get(word.lower())


def gender_of_name(name: str) -> str | None:
    """The usual gender of a first name in `FIRST_NAMES`, or None for any other word."""
    return _GENDER_OF_NAME.get(name)
