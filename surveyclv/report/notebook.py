"""An overview as plain text, and as HTML for notebooks."""

from collections.abc import Iterator, Sequence
from html import escape

from surveyclv.report.content import Block, Passage, Table


def text(subtitle: str, blocks: Sequence[Block]) -> str:
    def lines(block: Block) -> Iterator[str]:
        if block.title:
            yield str(block.title)
        if isinstance(block, Passage):
            yield from map(str, block.sentences)
        elif isinstance(block, Table):
            rows = [block.headings, *block.spelled()]
            layout = [
                f"{'>' if column[0] in block.formats else '<'}{max(map(len, column))}"
                for column in zip(*rows, strict=True)
            ]
            yield from ("  ".join(map(format, row, layout)).rstrip() for row in rows)

    return "\n\n".join([subtitle, *("\n".join(lines(block)) for block in blocks)])


def html(subtitle: str, blocks: Sequence[Block]) -> str:
    parts = [f"<p><small>{escape(subtitle)}</small></p>"]
    for block in blocks:
        if block.title:
            parts.append(f"<h4>{escape(str(block.title))}</h4>")
        if isinstance(block, Passage):
            parts += [f"<p>{escape(str(sentence))}</p>" for sentence in block.sentences]
        elif isinstance(block, Table):
            headings = _row(block, block.headings, "th")
            rows = (_row(block, r, "td" if any(r[1:]) else "th") for r in block.spelled())
            parts.append(f"<table><thead>{headings}</thead><tbody>{''.join(rows)}</tbody></table>")
    return "\n".join(parts)


def _row(table: Table, cells: Sequence[str], tag: str) -> str:
    sides = ("right" if heading in table.formats else "left" for heading in table.headings)
    tagged = (
        f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
        for side, cell in zip(sides, cells, strict=True)
    )
    return f"<tr>{''.join(tagged)}</tr>"
