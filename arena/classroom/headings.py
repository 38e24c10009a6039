"""What the heading of a roster's or gradebook's column says that it holds, in several languages."""

import re
from functools import cache

from arena.classroom.words import words_of

# Each is matched with a whole heading, in lower case, with no accents or punctuation.
# The first that fits decides.
_KINDS = {
    "group": r"(group|team|gruppe|groupe|equipe|grupo|equipo|gruppo|groep|grupp|grupa|группа)"
    r"( ?name)?",
    # Moodle's participants: all that a student is in, with commas between them.
    "groups": r"groups|gruppen|groupes|grupos|gruppi|groepen|grupper|grupy|группы",
    "other": r".*\b(group|section|course|submission|assignment) ?id|root account",
    "maximum": r"max(imum|imal)?( ?(grade|points?|pts|score|marks?))?|(points )?possible|out of"
    r"|points available|bestwertung|note maximale|\w+ (maxima|massim[ao])|maximum ?cijfer"
    r"|maximaal cijfer|max\w* (bewertung|punkt\w*)|ocena maksymalna|максимальная оценка",
    "scale": r"scale|skala|bareme|escala|scala|schaal|шкала",
    "grade": r"grade|(total )?score|marks?|points( awarded)?|bewertung|punkte|note|calificacion"
    r"|nota|valutazione|voto|cijfer|beoordeling|betyg|ocena|оценка",
    # Moodle's worksheet: when the hand-in was last changed, whether it is only a draft, and
    # whether the grade is locked.
    "submitted": r"last modified submission|zuletzt geandert abgabe"
    r"|derniere modification (travail remis|presentation|envoi)|ultima modifica (consegna|invio)"
    r"|ultima (modificacion|modificacao|atualizacao) (entrega|envio|submissao)"
    r"|darrera modificacio tramesa|laatst gewijzigd inzending|senast modifierat inlamning"
    r"|ostatnia modyfikacja zadanie|son duzenleme gonderim|последнее изменение (ответ|работы)",
    "status": r"(submission )?status|statut|estado|estatus|estat|stato|durum|статус",
    "changeable": r"grade can be changed|bewertung kann geandert werden|not degistirilebilir"
    r"|.*\b(peut etre (modifiee|changee)|puede (cambiarse|ser cambiada)|pode ser \w+"
    r"|puo essere cambiata|kan (gewijzigd worden|worden gewijzigd)|может быть изменена)",
    "id": r"(.* )?(id|sid|uid|e ?mail|mail|login|user ?name|user|github|courriel|correo)( .*)?"
    r"|(student|user|net|login|orgdefined)id|(roster )?ident\w*|student (number|no|nr)|number"
    r"|matri[ck]\w*|student(en)?nummer|numero.*|benutzername|anmeldename|gebruikersnaam"
    r"|.*mailadres\w*|.* (de usuario|d utilisateur)|usuario",
    "name": r"((student|full|first|last|given|family|sortable|sur) ?)?name|student"
    r"|(vor|nach|vollstandiger )name|(pre)?nom( complet| de famille)?|nombre( completo)?"
    r"|apellidos?( s)?|(sobre|cog)?nome( completo)?|(voor|achter|volledige )?naam"
    r"|first name surname|имя|фамилия|полное имя",
    "comment": r".*\b(comments?|feedback|notes|remarks?|kommentar|commentaires?|comentarios?)\b.*",
}


@cache
def kind_of(heading: str) -> str:
    """One of the kinds above, or nothing."""
    plain = " ".join(words_of(heading[:100]))
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, plain)), "")
