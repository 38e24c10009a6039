"""A grading stage's grades in each of the leaderboard's formats."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from arena.publish.data_tables import csv_text
from arena.publish.text_tables import without_games
from arena.standings.grades import Grade, compute_grades
from arena.store import Baseline, Results
from arena.tables import markdown_cell, paragraph, table
from arena.text import plural, printable

_CSV_COLUMNS = (
    *("rank", "name", "owner", "status", "score", "low", "high"),
    *("deals", "games", "faults", "version", "reason"),
)


@dataclass(frozen=True)
class GradeSheet:
    """`str` gives it as `arena grade` prints it."""

    stage: str
    baselines: list[Baseline]
    bots: list[Grade]
    changed: list[str] = field(default_factory=list)  # in the folder, since they were graded
    gone: list[str] = field(default_factory=list)

    @property
    def deals(self) -> int:
        return max((bot.deals for bot in self.bots), default=0)

    def to_dict(self) -> dict[str, Any]:
        return {
            "stage": self.stage,
            "baselines": [baseline._asdict() for baseline in self.baselines],
            "deals": self.deals,
            "bots": [
                {name: value for name, value in asdict(bot).items() if name != "weight"}
                | {"changed": bot.name in self.changed, "gone": bot.name in self.gone}
                for bot in self.bots
            ],
        }

    def render(self, format: str) -> str:
        """The whole text, in one of the leaderboard's formats."""
        if format == "json":
            return json.dumps(self.to_dict(), indent=2) + "\n"
        if format == "csv":
            return csv_text(_CSV_COLUMNS, map(asdict, self.bots))
        return f"{self._text(markdown=format == 'markdown')}\n"

    def __str__(self) -> str:
        return self._text(markdown=False)

    def _text(self, markdown: bool) -> str:
        """Markdown is meant to be published, so it has no owners and no reasons."""
        blocks, escape = [], markdown_cell if markdown else printable
        if rows := [self._row(bot) for bot in self.bots if bot.score is not None]:
            headers = [header for header in rows[0] if any(row[header] for row in rows)]
            headers = [header for header in headers if not (markdown and header == "Owner")]
            cells = [[row[header] for header in headers] for row in rows]
            blocks.append(table(headers, cells, ("Bot", "Owner", "Note"), markdown))
            against = escape(", ".join(baseline.name for baseline in self.baselines))
            note = (
                f"Score: the share of the points against {against}, a tie counting half, on the "
                f"same {plural(self.deals, 'deal')} for every bot."
            )
            blocks.append(paragraph(note, markdown))
        if others := [bot for bot in self.bots if bot.score is None]:
            blocks.append(without_games("No score:", others, markdown))
        return "\n\n".join(blocks)

    def _row(self, bot: Grade) -> dict[str, str]:
        several = bot.against if len(bot.against) > 1 else {}
        notes = {
            "changed since": bot.name in self.changed,
            "left the folder": bot.name in self.gone,
            f"only {plural(bot.deals, 'deal')}": bot.deals < self.deals,
        }
        return {
            "Rank": str(bot.rank),
            "Bot": bot.name,
            "Owner": bot.owner or "",
            "Score": f"{bot.score:.1%}",
            "95% interval": f"{bot.low:.1%} to {bot.high:.1%}",
            **{f"Vs {name}": f"{score:.1%}" for name, score in several.items()},
            "Games": f"{bot.games:,}",
            "Faults": f"{bot.faults:,}",
            "Note": ", ".join(note for note, holds in notes.items() if holds),
        }


def grade_sheet(stage: Results) -> GradeSheet:
    return GradeSheet(stage.stage.name, stage.baselines, compute_grades(stage))
