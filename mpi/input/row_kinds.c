#include "mpi/input/row_kinds.h"

#include "src/schema/column_tests.h"
#include "src/schema/doubtful_units.h"

int gs_kind_columns(const gs_layout *layout, int64_t *columns) {
    int count = 0;
    for (; count < layout->filter_count; count++)
        columns[count] = layout->filters[count].column;
    for (gs_role role = GS_ROLE_UNIT; role <= GS_ROLE_COUNT; role++)
        if (layout->column[role] >= 0)
            columns[count++] = layout->column[role];
    return count;
}

static gs_row_verdict apply_filters(const gs_meter_files *input, const gs_layout *layout) {
    const gs_csv *csv = input->csv;
    gs_row_verdict verdict = GS_ROW_KEPT;
    for (const gs_row_filter *filter = layout->filters;
         filter < layout->filters + layout->filter_count; filter++) {
        const bool holds = gs_filter_holds(filter, csv->row.cells[filter->column]);
        if (!holds && !filter->marks_missing) {
            gs_note_left_out(input->unused,
                             csv->files[csv->current].header.columns[filter->column].name,
                             csv->row.cells[filter->column]);
            return GS_ROW_LEFT_OUT;
        }
        verdict = holds && filter->marks_missing ? GS_ROW_MISSING : verdict;
    }
    return verdict;
}

static gs_status refuse_unit(gs_csv *csv, int64_t column, gs_error *error) {
    const char *name = csv->files[csv->current].header.columns[column].name;
    const char *others =
        gs_format(csv->pool, "%s!=%s", name, gs_cell_excerpt(csv->pool, csv->row.cells[column]));
    return gs_csv_refuse(csv, column,
                         gs_format(csv->pool,
                                   "is not Wh, kWh, MWh, W, kW or MW; leave such rows out with "
                                   "--where %s, or give --unit-column none",
                                   gs_shell_word(csv->pool, others)),
                         error);
}

static gs_status read_unit(gs_csv *csv, const gs_layout *layout, gs_form *terms, gs_error *error) {
    const int64_t column = layout->column[GS_ROLE_UNIT];
    if (column < 0 || gs_cell_is_blank(csv->row.cells[column]))
        return GS_OK;
    GS_SCRATCH(scratch);
    const char *text = gs_cell_copy(scratch, csv->row.cells[column]);
    if (gs_writes_milli_or_mega(text) || gs_writes_scale(text))
        return gs_csv_refuse(csv, column,
                             "leaves the unit's size in doubt; give --unit-column none with "
                             "--unit, and with --multiplier for any factor",
                             error);
    gs_unit unit = gs_unit_in_text(csv->row.cells[column]);
    if (!unit)
        return refuse_unit(csv, column, error);
    unit = gs_layout_has_registers(layout) ? gs_units[unit].energy : unit;
    if (!layout->unit_is_named && unit != layout->unit)
        return gs_csv_refuse(csv, column,
                             "contradicts --unit; drop that, or give --unit-column none", error);
    terms->unit = (uint8_t)unit;
    terms->flags &= ~GS_UNIT_NAMED;
    return GS_OK;
}

// NaN for a blank cell, or an absent column.
static gs_status read_optional(gs_csv *csv, int64_t column, double *value, gs_error *error) {
    *value = NAN;
    return column < 0 ? GS_OK : gs_csv_number(csv, column, value, error);
}

static gs_status read_multiplier(gs_csv *csv, int64_t column, double *multiplier, gs_error *error) {
    double written;
    GS_TRY(read_optional(csv, column, &written, error));
    *multiplier = 1;
    if (isnan(written))
        return GS_OK;
    const gs_column *about = &csv->files[csv->current].header.columns[column];
    *multiplier = gs_is_called(about, GS_EXPONENT_NAME) ? pow(10, written) : written;
    if (*multiplier > 0 && isfinite(*multiplier))
        return GS_OK;
    return gs_csv_refuse(csv, column,
                         "is no multiplier, which is above zero; correct it, or give "
                         "--multiplier-column none",
                         error);
}

gs_status gs_read_row_scale(gs_csv *csv, const gs_layout *layout, gs_form *terms, gs_error *error) {
    double multiplier;
    GS_TRY(read_unit(csv, layout, terms, error));
    GS_TRY(read_multiplier(csv, layout->column[GS_ROLE_MULTIPLIER], &multiplier, error));
    terms->multiplier *= multiplier;
    return GS_OK;
}

gs_status gs_read_row_kind(const gs_meter_files *input, gs_row_kind *kind, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_meter_file *file = gs_current_file(input);
    const int64_t *column = file->layout.column;
    *kind = (gs_row_kind){apply_filters(input, &file->layout), file->form};
    if (kind->verdict != GS_ROW_KEPT)
        return GS_OK;
    GS_TRY(gs_read_row_scale(csv, &file->layout, &kind->terms, error));
    double count;
    GS_TRY(read_optional(csv, column[GS_ROLE_COUNT], &count, error));
    if (!isnan(count) && !(count >= 0 && count < UINT16_MAX && count == (uint16_t)count))
        return gs_csv_refuse(csv, column[GS_ROLE_COUNT], "is not a count of readings", error);
    kind->terms.count = isnan(count) ? 0 : (uint16_t)(count + 1);
    return GS_OK;
}

uint32_t gs_form_with_terms(gs_forms *forms, uint32_t form, const gs_form *terms) {
    gs_form joined = forms->items[form];
    joined.multiplier = terms->multiplier;
    joined.count = terms->count;
    joined.unit = terms->unit;
    joined.flags = (joined.flags & ~GS_UNIT_NAMED) | (terms->flags & GS_UNIT_NAMED);
    return gs_forms_add(forms, &joined);
}
