"""The commands, and the one place where errors become messages."""

import io
import logging
import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Group, Parameter

from phenotree.core.errors import PhenotreeError
from phenotree.studies.options import (
    CompareOptions,
    ExperimentOptions,
    FetchOptions,
    InferOptions,
    InputOptions,
    KeyOptions,
    MethodName,
    PictureOptions,
    ResemblanceOptions,
    RunOptions,
    SeparabilityOptions,
    SimulateOptions,
    SweepOptions,
)
from phenotree.version import __version__

app = App(
    name="phenotree",
    help="Trees of groups from photographs or measurements, with branch support, scored against a reference.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
    group_parameters=Group("Options"),
)

Flat = Parameter(name="*")
Out = Annotated[Path, Parameter(help="The folder for the report, figures and results.")]
MaybeOut = Annotated[Path | None, Parameter(help="A folder for a report, figures and results.")]
Json = Annotated[bool, Parameter(help="Print the result as JSON, and nothing else.")]
Input = Annotated[Path, Parameter(help="An image folder, table, landmark file, alignment or distance matrix.")]


def _show(result: Any, as_json: bool) -> None:
    from phenotree.api import page_of
    from phenotree.report.as_json import to_json
    from phenotree.report.terminal import as_text, wrapped

    page = page_of(result)
    for note in page.notes:
        print(wrapped(str(note), "- "), file=sys.stderr)
    if page.notes:
        print(file=sys.stderr)
    if as_json:
        sys.stdout.buffer.write(to_json(result))
    else:
        print(as_text(page), flush=True)


def _run(study: str, sources: tuple[Any, ...], options: RunOptions, out: Path | None, as_json: bool) -> Any:
    from phenotree.api import run_study

    result = run_study(study, sources, options, out)
    _show(result, as_json)
    if out is not None:
        print(f"\nThe report is {out / 'report.html'}", file=sys.stderr)
    return result


@app.command(sort_key=0)
def demo(
    *, out: Out = Path("phenotree-demo"), json: Json = False, options: Annotated[RunOptions | None, Flat] = None
) -> None:
    """Run the main job, offline, on a simulated study whose true tree is known."""
    _run("demo", (), options or RunOptions(), out, json)


@app.command(sort_key=1)
def infer(
    input: Input,
    /,
    *,
    out: Out = Path("phenotree-results"),
    json: Json = False,
    options: Annotated[InferOptions | None, Flat] = None,
) -> None:
    """Build a tree of groups, measure its support, and score it against references."""
    _run("infer", (input,), options or InferOptions(), out, json)


@app.command(sort_key=2)
def compare(
    a: Annotated[Path, Parameter(help="A tree, a set of trees or a distance matrix.")],
    b: Annotated[Path | None, Parameter(help="Another. Leave it out to compare all pairs in A.")] = None,
    /,
    *,
    out: MaybeOut = None,
    json: Json = False,
    options: Annotated[CompareOptions | None, Flat] = None,
) -> None:
    """Compare trees by every metric, against chance, and find the tips that they disagree about."""
    _run("compare", (a, b), options or CompareOptions(), out, json)


@app.command(sort_key=3)
def check(
    input: Input, /, *, out: MaybeOut = None, json: Json = False, options: Annotated[InputOptions | None, Flat] = None
) -> None:
    """Audit the data. Exits with 2 if something in them needs a decision."""
    if _run("check", (input,), options or InputOptions(), out, json).questions:
        raise SystemExit(2)


@app.command(sort_key=4)
def key(
    table: Annotated[Path, Parameter(help="A table of specimens or of group means.")],
    /,
    *,
    out: MaybeOut = None,
    json: Json = False,
    options: Annotated[KeyOptions | None, Flat] = None,
) -> None:
    """Grow a decision-tree key, and say how far it can be trusted."""
    _run("key", (table,), options or KeyOptions(), out, json)


@app.command(sort_key=5)
def separability(
    input: Input,
    /,
    *,
    out: MaybeOut = None,
    json: Json = False,
    options: Annotated[SeparabilityOptions | None, Flat] = None,
) -> None:
    """Measure how well the groups of a labelled study can be told apart."""
    _run("separability", (input,), options or SeparabilityOptions(), out, json)


@app.command(sort_key=6)
def sweep(
    input: Input,
    /,
    *,
    out: Out = Path("phenotree-results"),
    json: Json = False,
    options: Annotated[SweepOptions | None, Flat] = None,
) -> None:
    """Score encoders x distances x builders against references, as one table."""
    _run("sweep", (input,), options or SweepOptions(), out, json)


@app.command(sort_key=7)
def embed(
    folder: Annotated[Path, Parameter(help="A folder of pictures.")],
    /,
    *,
    out: Annotated[Path, Parameter(help="The CSV file to write.")] = Path("embeddings.csv"),
    json: Json = False,
    options: Annotated[PictureOptions | None, Flat] = None,
) -> None:
    """Write a vector for each picture, as a table that infer and other tools read."""
    from phenotree import api

    _show(api.embed(folder, out=out, **vars(options or PictureOptions())), json)


@app.command(sort_key=8)
def fetch(
    manifest: Annotated[
        Path, Parameter(help="A table of address, group and licence, or a GBIF or iNaturalist export.")
    ],
    /,
    *,
    out: Annotated[Path, Parameter(help="The folder to download into.")] = Path("pictures"),
    json: Json = False,
    options: Annotated[FetchOptions | None, Flat] = None,
) -> None:
    """Download your own list of pictures, one subfolder a group. Running it again resumes."""
    from phenotree import api

    _show(api.fetch(manifest, out=out, **vars(options or FetchOptions())), json)


@app.command(sort_key=9)
def build(
    matrix: Annotated[Path, Parameter(help="A distance matrix: CSV, TSV, PHYLIP or .npy.")],
    /,
    *,
    method: Annotated[MethodName, Parameter(help="How the tree is built.")] = "nj",
    jobs: Annotated[int | None, Parameter(help="Threads for reading; every core by default.")] = None,
) -> None:
    """Print the Newick tree of a distance matrix, and do nothing else."""
    from phenotree.builders.build import build_tree
    from phenotree.formats.matrices import read_distances

    print(build_tree(read_distances(matrix, jobs=jobs), method).to_newick())


@app.command(sort_key=10)
def simulate(
    *,
    out: Out = Path("phenotree-simulation"),
    json: Json = False,
    options: Annotated[SimulateOptions | None, Flat] = None,
) -> None:
    """Draw a random tree, and evolve DNA and traits along it."""
    _run("simulate", (), options or SimulateOptions(), out, json)


@app.command(sort_key=11)
def experiment(
    *,
    out: Out = Path("phenotree-experiment"),
    json: Json = False,
    options: Annotated[ExperimentOptions | None, Flat] = None,
) -> None:
    """Measure the accuracy, time and balance of tree builders on simulated DNA."""
    _run("experiment", (), options or ExperimentOptions(), out, json)


resemblance = app.command(App(name="resemblance", help="Study how offspring resemble their parents.", sort_key=5.5))


@resemblance.command
def evaluate(
    folder: Annotated[Path, Parameter(help="A KinFaceW folder, or a table of family, role, sex and image.")],
    /,
    *,
    out: MaybeOut = None,
    json: Json = False,
    options: Annotated[ResemblanceOptions | None, Flat] = None,
) -> None:
    """Measure resemblance in a labelled study of families, beside honest baselines."""
    _run("resemblance", (folder,), options or ResemblanceOptions(), out, json)


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    notices = logging.getLogger("phenotree")
    notices.handlers, notices.level = [logging.StreamHandler(sys.stderr)], logging.INFO
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        command(*bound.args, **bound.kwargs)
    except (PhenotreeError, CycloptsError) as error:
        from phenotree.report.terminal import printable

        print(f"phenotree: {printable(str(error))}", file=sys.stderr)
        return 2
    except MemoryError:
        print("phenotree: The machine ran out of memory. Use a smaller input, or fewer --jobs.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    return 0
