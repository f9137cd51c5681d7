"""`surveyclv questionnaire`: list the questionnaires, or export one."""

from pathlib import Path
from typing import Annotated

import typer

from surveyclv.cli.assuming import output_file
from surveyclv.errors import InputError

_INVITATIONS = {
    "panel": "Invite a random sample of the whole market, buyers or not.",
    "list": "Invite everyone who ever bought, lapsed customers too, by name and not by newsletter.",
    "mailing": "Invite the whole mailing list, and ask some people at the till too.",
    "records": "Fill it in from the records of everyone who ever bought.",
    "current": "Invite a random sample of those who still buy, light buyers too.",
    "purchase": "Invite people as they buy, at a random sample of purchases, first ones too.",
}


def questionnaire(
    name: Annotated[
        str | None,
        typer.Argument(help="A shipped questionnaire or your own file. Omit it for a list."),
    ] = None,
    business: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name that customers know you by.")
    ] = None,
    brands: Annotated[
        list[str] | None,
        typer.Option("--brand", metavar="NAME", help="Ask a panel about this brand. Repeatable."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="text, xlsform, qualtrics, google-forms or toml. By default, as the file's "
            "extension says.",
        ),
    ] = None,
    output: Annotated[Path | None, output_file("FILE", "Write this file and do not print.")] = None,
) -> None:
    """List the ready-made questionnaires, or export one for your survey tool.

    \b
    surveyclv questionnaire ordinary --business "Acme"
    surveyclv questionnaire fast --business "Acme" -o form.xlsx
    surveyclv questionnaire slow --business "Acme" --format qualtrics -o form.txt
    surveyclv questionnaire brands --brand "Acme" --brand "Zenith" -o form.gs
    """
    from surveyclv.questionnaire import SHIPPED, export, load, save
    from surveyclv.questionnaire.exports import FORMATS, choose_format

    if name is None and not (business or brands or format or output):
        for shipped in SHIPPED:
            typer.echo(f"{shipped:<15}{load(shipped).suits}")
        typer.echo('\nTo see one: surveyclv questionnaire ordinary --business "Your name"')
        return
    name = name or ("brands" if brands else SHIPPED[0])
    format = choose_format(format, output)
    if output is None:
        if format == "xlsform":
            raise InputError("An XLSForm is a workbook. Name its file, as in -o form.xlsx.")
        typer.echo(export(name, format, business, brands), nl=False)
        return
    save(name, output, format, business, brands)
    typer.echo(f"Wrote {output}. {FORMATS[format].next_step}")
    if format != "toml":
        is_panel = business is None and (brands or load(name).brands)
        typer.echo(_INVITATIONS["panel" if is_panel else load(name).recruited or "list"])
        typer.echo(f"Then run: surveyclv report RESPONSES --questionnaire {name}")
