"""What the heading of a roster's or gradebook's column says that it holds, in several languages."""

import re
from functools import cache

from arena.classroom.words import words_of

# Each is matched with a whole heading, in lower case, with no accents or punctuation.
# The first that fits decides.
_KINDS = {
    "group": r"(group|team|gruppe|groupe|equipe|grupo|equipo|gruppo|groep|grupp|grupa|группа)"
    r"( ?name)?",
    "other": r".*\b(group|section|course|submission|assignment) ?id|root account",
    "maximum": r"max(imum|imal)?( ?(grade|points?|pts|score|marks?))?|(points )?possible|out of"
    r"|bestwertung|note maximale|\w+ (maxima|massima)|maximum ?cijfer|maximaal cijfer"
    r"|max\w* (bewertung|punkt\w*)|ocena maksymalna|максимальная оценка",
    "grade": r"grade|(total )?score|marks?|points|bewertung|punkte|note|calificacion|nota"
    r"|valutazione|voto|cijfer|beoordeling|betyg|ocena|оценка",
    "submitted": r"last modified submission|zuletzt geandert abgabe"
    r"|derniere modification travail remis|ultima modificacion entrega",
    "id": r"(.* )?(id|sid|uid|e ?mail|mail|login|user ?name|user|github|courriel|correo)( .*)?"
    r"|(student|user|net|login|orgdefined)id|ident\w*|student (number|no|nr)|number|matri[ck]\w*"
    r"|student(en)?nummer|numero.*|benutzername|anmeldename|gebruikersnaam|.*mailadres\w*"
    r"|.* (de usuario|d utilisateur)|usuario",
    "name": r"((student|full|first|last|given|family|sortable|sur) ?)?name|student"
    r"|(vor|nach|vollstandiger )name|(pre)?nom( complet| de famille)?|nombre( completo)?"
    r"|apellidos?( s)?|(sobre|cog)?nome( completo)?|(voor|achter|volledige )?naam"
    r"|first name surname|имя|фамилия|полное имя",
    "comment": r".*\b(comments?|feedback|notes|remarks?|kommentar|commentaires?|comentarios?)\b.*",
}
NOT_IN_ASCII = ("оценка", "группа", "имя", "vollständiger", "prénom", "calificación")


@cache
def kind_of(heading: str) -> str:
    """One of the kinds above, or nothing."""
    plain = " ".join(words_of(heading[:100]))
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, plain)), "")
