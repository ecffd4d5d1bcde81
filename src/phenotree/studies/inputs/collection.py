"""A labelled collection, whatever it was read from: audited specimens and what else is known of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from phenotree.audit.policy import Policy
from phenotree.audit.run import audit
from phenotree.core.arrays import Floats, Ints
from phenotree.core.errors import InputError
from phenotree.core.landmarks import Landmarks
from phenotree.core.notes import Note, Question, counted, listing, note_on
from phenotree.core.specimens import Specimens
from phenotree.formats.table import Column, Table
from phenotree.groups.adjustment import remove_size, varies_within_groups
from phenotree.groups.moments import means_and_counts
from phenotree.studies.inputs import columns as roles
from phenotree.studies.inputs.categories import indicators, sex_codes, tidy_labels
from phenotree.studies.inputs.measurements import Traits, default_traits, named_traits, trait_values
from phenotree.studies.inputs.metadata import join
from phenotree.studies.inputs.renaming import Renamer
from phenotree.studies.inputs.rows import chosen_rows
from phenotree.studies.inputs.sources import Pictures, Records, read_side_table
from phenotree.studies.options import InputOptions, comma_separated

_SUMMARY_ROWS = {
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "means",
    "average",
    "sd",
    "s.d.",
    "stdev",
    "median",
}
_MOST_ROWS_OF_MEANS = 3


@dataclass
class Collection:
    specimens: Specimens
    origin: str
    """A phrase for the methods paragraph on what the traits are."""
    notes: list[Note]
    table: Table | None = None
    """The input's rows, of which ``specimens.rows`` are in use."""
    sample_sizes: Floats | None = None
    """For each row of the table, its number of specimens, if the rows are published means."""
    categorical: list[Column] = field(default_factory=list)
    pictures: Pictures | None = None

    def cells(self, column: Column) -> list[str]:
        return column.take(self.specimens.rows).cells()

    def require_settled(self, source: str) -> None:
        if questions := [str(note) for note in self.notes if isinstance(note, Question)]:
            raise InputError(f"{source}: " + "\n".join(questions))


def _labelled_rows(
    table: Table, group: Column, options: InputOptions
) -> tuple[Ints, list[str], list[str], list[Note]]:
    """Return the rows in use, with the group and the name of each."""
    written, identity = group.cells(), roles.id_column(table)
    groups, notes = tidy_labels(Renamer(options.rename).labels(written), "group")
    places = [table.where(row) for row in range(len(table))]
    ids = (
        [cell or place for cell, place in zip(identity.cells(), places, strict=True)] if identity else places
    )
    kept, more = chosen_rows(table, options.where, options.exclude, [groups, written])
    firsts = table.columns[0].cells()
    summary = np.array(
        [not _SUMMARY_ROWS.isdisjoint(map(str.casefold, pair)) for pair in zip(firsts, groups, strict=True)]
    )
    unlabelled = np.array([not label for label in groups]) & ~summary
    more += note_on("Rows left out as totals or averages", np.array(places)[kept & summary])
    more += note_on(f"Specimens left out because they have no {group.name}", np.array(ids)[kept & unlabelled])
    rows = np.flatnonzero(kept & ~summary & ~unlabelled)
    ids = [ids[row] for row in rows]
    if identity and identity is not group:
        more += note_on(
            f"{identity.name} is repeated", sorted(name for name, count in Counter(ids).items() if count > 1)
        )
    return rows, [groups[row] for row in rows], ids, notes + more


def _require_groups(labels: Sequence[str], source: str) -> None:
    if len(distinct := set(labels)) < 2:
        found = f"only one group ({listing(distinct)})" if distinct else "no specimen with a group"
        raise InputError(
            f"{source} has {found}. Give two or more: one subfolder each, or a column named by --group."
        )


def _sex_column(table: Table, name: str | None) -> Column | None:
    if name is None:
        return table.first_named(roles.SEX_NAMES)
    return None if name.lower() == "none" else table.column(name, "--sex")


def _covariates(
    table: Table, index: Ints, sex: Column | None, options: InputOptions
) -> tuple[dict[str, Floats], list[Note]]:
    covariates, notes = {}, []
    if sex:
        codes, unknown = sex_codes(table, sex)
        if varies_within_groups(codes[:, None], index)[0]:
            covariates["sex"], notes = codes, unknown
        elif len(set(codes[~np.isnan(codes)])) > 1:
            notes = [
                Note(
                    "Sex is not adjusted for: no group has both sexes, so its effect cannot be told from theirs"
                )
            ]
    for name in comma_separated(options.covariate, table.names):
        column = table.column(name, "--covariate")
        if roles.holds_numbers(table, column):
            covariates[column.name] = trait_values(table, column, options.missing)
        else:
            covariates |= indicators(column.name, tidy_labels(column.cells(), column.name)[0])
    return covariates, notes


def _sample_sizes(table: Table, index: Ints) -> Floats | None:
    column = table.first_named(roles.SIZE_NAMES)
    if column is None or column.joined or np.bincount(index).max() > _MOST_ROWS_OF_MEANS:
        return None
    sizes = table.numbers(column)
    return np.where(np.isfinite(sizes) & (sizes >= 1), sizes, 1)


def _chosen_traits(
    table: Table, index: Ints, reserved: set[Column], options: InputOptions, with_text: bool
) -> Traits:
    if not options.traits:
        names = (*roles.SEX_NAMES, *roles.SIZE_NAMES, *roles.LATITUDE_NAMES, *roles.LONGITUDE_NAMES)
        aside = [
            column
            for column in map(table.find, names)
            if column and column not in reserved and not column.joined
        ]
        traits = default_traits(table, index, reserved | set(aside), options.missing)
        traits.notes.extend(note_on("Columns that are not traits", (column.name for column in aside)))
    else:
        traits = named_traits(table, options.traits, reserved, options.missing)
    if not with_text:
        traits.notes.extend(
            note_on("Columns not used because they hold text", (column.name for column in traits.categorical))
        )
    if not (traits.numeric or traits.ratios or (with_text and traits.categorical)):
        raise InputError(
            f"{table.source} has no column of measurements. Name them with --traits; its columns are {listing(table.names)}."
        )
    return traits


def _with_ratios(specimens: Specimens, traits: Traits) -> Specimens:
    """Form ratios from audited values, and drop the columns that were read only for them."""
    columns = dict(zip(specimens.traits, specimens.values.T, strict=True))
    kept = {column.name: columns[column.name] for column in traits.numeric if column.name in columns}
    for top, bottom in traits.ratios:
        if top.name not in columns or bottom.name not in columns:
            raise InputError(f"The ratio {top.name}/{bottom.name} needs two traits that vary.")
        kept[f"{top.name}/{bottom.name}"] = columns[top.name] / np.where(
            columns[bottom.name], columns[bottom.name], np.nan
        )
    return specimens.with_values(np.column_stack(list(kept.values())), list(kept))


def _finish(
    collection: Collection, options: InputOptions, source: str, traits: Traits | None = None
) -> Collection:
    specimens, named = collection.specimens.in_standard_order(), comma_separated(options.real_values)
    if collection.table and "all" not in named:
        named = [collection.table.column(name, "--real-values").name for name in named]
    policy = Policy(
        frozenset(specimens.traits if "all" in named else named),
        options.slips,
        options.outliers,
        options.keep_duplicates,
    )
    specimens, notes = audit(specimens, policy, typed=not specimens.same_unit)
    if traits and traits.ratios:
        specimens = _with_ratios(specimens, traits)
    if options.remove_size and not specimens.same_unit:
        specimens, more = remove_size(specimens)
        collection.origin, notes = "log-shape ratios (Mosimann 1970) of the measurements", notes + more
    sizes = specimens.group_sizes
    if collection.sample_sizes is not None:
        sizes = np.bincount(specimens.group_index, collection.sample_sizes[specimens.rows])
    if (small := sizes < options.min_specimens).any():
        labels = np.array(specimens.group_labels)
        if (~small).sum() < 2:
            raise InputError(
                f"Fewer than two groups of {source} have {options.min_specimens} specimens. Lower --min-specimens."
            )
        notes += note_on(
            f"Groups left out for having fewer than {options.min_specimens} specimens", labels[small]
        )
        specimens = specimens.take(~small[specimens.group_index])
    _require_groups(specimens.group_labels, source)
    if gaps := int(np.isnan(specimens.values).sum()):
        notes.append(Note(f"{counted(gaps, 'value')} of {specimens.values.size:,} missing"))
    return replace(collection, specimens=specimens, notes=collection.notes + notes)


def collect(
    records: Records | Specimens,
    options: InputOptions,
    *,
    also_reserved: Sequence[str] = (),
    with_text: bool = False,
) -> Collection:
    """Label, select and audit the specimens. ``also_reserved`` columns are no traits; ``with_text`` admits categorical ones."""
    if isinstance(records, Specimens):
        return _finish(Collection(records, "the traits given", []), options, "The input")
    table, notes = records.table, list(records.notes)
    if options.metadata is not None:
        table, more = join(table, read_side_table(options.metadata, options.decimal), options.on)
        notes += more
    group = roles.group_column(table, options.group)
    rows, groups, ids, more = _labelled_rows(table, group, options)
    notes += more
    _require_groups(groups, table.source)
    table = table if len(rows) == len(table) else table.take(rows)
    index, group = np.unique(groups, return_inverse=True)[1], table.column(group.name, "--group")
    sex = _sex_column(table, options.sex)
    covariates, more = _covariates(table, index, None if sex is group else sex, options)
    notes += more

    traits, kept, sizes = None, np.arange(len(rows)), None
    if isinstance(records.content, Landmarks):
        from phenotree.studies.inputs.shapes import shape_specimens

        specimens, kept, origin, more = shape_specimens(records.content, rows, groups, ids, options)
    elif isinstance(records.content, Pictures):
        from phenotree.studies.inputs.photographs import picture_specimens

        specimens, kept, origin, more = picture_specimens(records.content, rows, groups, ids, options)
    else:
        names = (*comma_separated(options.covariate, table.names), *also_reserved)
        reserved = {group, *filter(None, (sex, *map(table.find, names)))}
        traits, sizes = (
            _chosen_traits(table, index, reserved, options, with_text),
            _sample_sizes(table, index),
        )
        read = list(
            dict.fromkeys([*traits.numeric, *(column for ratio in traits.ratios for column in ratio)])
        )
        values = np.column_stack([trait_values(table, column, options.missing) for column in read])
        specimens = Specimens(values, groups, [column.name for column in read], ids)
        origin, more = "the measurements" if sizes is None else "published group means", traits.notes
    notes += more + note_on(
        "Groups left without a specimen", sorted(set(groups) - set(specimens.group_labels))
    )
    specimens.covariates, specimens.rows = {name: column[kept] for name, column in covariates.items()}, kept
    pictures = records.content if isinstance(records.content, Pictures) else None
    collection = Collection(
        specimens, origin, notes, table, sizes, traits.categorical if traits else [], pictures
    )
    return _finish(collection, options, table.source, traits)


def pooled_means(specimens: Specimens, sample_sizes: Floats) -> Specimens:
    """Pool a group's rows of published means, such as one for each sex, by their sample sizes."""
    weights = np.where(np.isnan(specimens.values), np.nan, sample_sizes[specimens.rows, None])
    weighted, weight = (
        means_and_counts(part, specimens.group_index)[0] for part in (specimens.values * weights, weights)
    )
    return Specimens(weighted / weight, specimens.group_labels, specimens.traits, specimens.group_labels)
