// Finds the columns of readings, and what their numbers must be multiplied by.
#include "src/schema/doubtful_units.h"
#include "src/schema/role_search.h"

static bool may_be_energy(const gs_column *column) {
    return !gs_names_other_unit(column->name) &&
           (column->unit || !gs_has_unit_beneath(column) || strstr(column->unit_text, "度"));
}

static bool names_energy(const gs_column *column) {
    return column->unit || gs_name_has_word(column->name, GS_VALUE_NAMES);
}

const char *gs_pattern_of_block(const gs_role_search *in, const gs_day_block *block) {
    const char *name = gs_column_at(in, *block->columns)->name;
    const int prefix = (int)strcspn(name, "0123456789");
    const char *rest = name + prefix + strspn(name + prefix, "0123456789:");
    return gs_format(in->pool, "%.*s*%s", prefix, name, rest);
}

// Keeps the blocks whose first column passes a test, unless none does.
static int64_t prefer_blocks(const gs_role_search *in, gs_day_block *blocks, int64_t count,
                             gs_column_test test) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (test(gs_column_at(in, *blocks[i].columns)))
            blocks[kept++] = blocks[i];
    return kept ? kept : count;
}

static gs_status choose_block(const gs_role_search *in, gs_day_block *blocks, int64_t *count) {
    *count = prefer_blocks(in, blocks, *count, gs_holds_numbers);
    *count = prefer_blocks(in, blocks, *count, may_be_energy);
    *count = prefer_blocks(in, blocks, *count, names_energy);
    if (*count < 2)
        return GS_OK;
    const bool swapped = *blocks[0].columns > *blocks[1].columns;
    return GS_FAIL(in->error,
                   "several sets of columns divide the day; choose with --value-column %s or "
                   "--value-column %s",
                   gs_shell_word(in->pool, gs_pattern_of_block(in, &blocks[swapped])),
                   gs_shell_word(in->pool, gs_pattern_of_block(in, &blocks[!swapped])));
}

gs_status gs_assign_day_columns(const gs_role_search *in, gs_selection chosen) {
    gs_layout *layout = in->layout;
    const gs_selection among = chosen.count ? chosen : gs_spare(in, gs_is_named);
    gs_day_block *blocks;
    int64_t count = gs_find_day_blocks(in->pool, in->header, among.columns, among.count, &blocks);
    if (!chosen.count)
        GS_TRY(choose_block(in, blocks, &count));
    if (!count)
        return GS_OK;
    gs_selection values = {GS_NEW(in->pool, int64_t, among.count), 0};
    for (const gs_day_block *block = blocks; block < blocks + count; block++) {
        if (block->count != blocks->count || block->first_time != blocks->first_time)
            return GS_FAIL(in->error,
                           "--value-column names columns that divide the day in two ways");
        memcpy(values.columns + values.count, block->columns,
               (size_t)block->count * sizeof(int64_t));
        values.count += block->count;
    }
    gs_take_values(in, values);
    layout->kind = GS_DAYS;
    layout->addends = count;
    layout->day = *blocks;
    layout->cumulative = in->options->cumulative;
    // Use belongs to the start of its step, whichever end names it. Only a row of times from 00:00
    // leaves open which that is.
    const bool open = !blocks->numbered && !blocks->ranges && !blocks->first_time;
    layout->day.first_time = layout->cumulative ? blocks->first_time : 0;
    layout->stamps = open && in->options->stamps == 1 ? GS_END_STAMPS : GS_START_STAMPS;
    return gs_assign_qualities(in);
}

static bool is_named_use(const gs_column *column) {
    return gs_has_value_name(column) && may_be_energy(column);
}

static bool may_be_readings(const gs_column *column) {
    return gs_holds_numbers(column) && !gs_is_called(column, GS_ID_NAMES);
}

static bool is_likely_readings(const gs_column *column) {
    return 2 * column->numbers > column->filled && !gs_names_something_harmless(column);
}

static gs_status refuse_several_readings(const gs_role_search *in, gs_selection candidates) {
    const char *advice = in->layout->column[GS_ROLE_ID] < 0
                             ? ", name several to sum them or, if each column is a meter, give "
                               "--layout meter-columns"
                             : ", or name several to sum them";
    return gs_refuse_several(in, "reading", candidates, "value-column", advice);
}

static gs_status find_use(const gs_role_search *in, bool has_register, gs_selection *use) {
    *use = gs_spare(in, is_named_use);
    if (!use->count && !has_register) {
        *use = gs_spare(in, may_be_readings);
        const gs_selection likely = gs_narrow(in, *use, is_likely_readings);
        const bool is_sure = likely.count == 1 && gs_column_at(in, *likely.columns)->unit;
        *use = is_sure || likely.count > 1 ? likely : *use;
    }
    if (use->count > 1)
        return refuse_several_readings(in, *use);
    const gs_column *only = use->count ? gs_column_at(in, *use->columns) : NULL;
    if (only && gs_names_no_consumption(only))
        return GS_FAIL(in->error,
                       "column '%s' does not seem to hold the use of electricity; if it does, give "
                       "--value-column %s",
                       only->name, gs_shell_word(in->pool, only->name));
    return use->count || has_register ? GS_OK : gs_refuse_none(in, "reading", "value-column");
}

// Beside a column of use, a register only helps if the row also has the one before it.
gs_status gs_assign_readings(const gs_role_search *in, gs_selection chosen) {
    const gs_input_options *options = in->options;
    int64_t current =
        chosen.count || options->not_cumulative ? -1 : gs_spare_by_name(in, GS_REGISTER_NAMES);
    current = current >= 0 && gs_holds_numbers(gs_column_at(in, current)) ? current : -1;
    gs_selection use = chosen;
    if (!chosen.count && (current < 0 || !options->cumulative))
        GS_TRY(find_use(in, current >= 0, &use));
    gs_take_values(in, use);
    const bool are_registers =
        current < 0 &&
        (options->cumulative || (!options->not_cumulative &&
                                 gs_is_called(gs_column_at(in, *use.columns), GS_REGISTER_NAMES)));
    if (are_registers && use.count == 1) {
        current = *use.columns;
        use.count = 0;
    }
    if (current >= 0)
        gs_assign_by_name(in, GS_ROLE_PREVIOUS_REGISTER);
    const bool in_pairs = in->layout->column[GS_ROLE_PREVIOUS_REGISTER] >= 0;
    in->layout->cumulative = !in_pairs && (are_registers || !use.count);
    if (in_pairs)
        gs_assign(in, GS_ROLE_REGISTER, current);
    else if (!use.count)
        use = (gs_selection){gs_copy(in->pool, &current, 1, sizeof current), 1};
    gs_take_values(in, use);
    in->layout->addends = use.count;
    return GS_OK;
}

// Some rows may be gas, or reactive energy.
static bool is_named_unit_column(const gs_column *column) {
    return gs_is_called(column, GS_UNIT_NAMES) &&
           (column->units || gs_unit_in_name(column->example) ||
            gs_names_other_unit(column->example));
}

// A lone W may be the west.
static bool holds_units(const gs_column *column) {
    return column->units &&
           (2 * column->units >= column->filled || gs_names_other_unit(column->example)) &&
           (strlen(column->example) > 1 ||
            gs_name_has_word(
                column->name,
                "unit|units|uom|measure|unite|unité|einheit|enhed|enhet|eenheid|unidad"));
}

gs_status gs_assign_unit_and_multiplier(const gs_role_search *in) {
    if (!in->options->multiplier_column)
        gs_assign_by_name(in, GS_ROLE_MULTIPLIER);
    if (in->options->unit_column)
        return GS_OK;
    GS_TRY(gs_assign_only(in, GS_ROLE_UNIT, gs_spare(in, is_named_unit_column), "unit-column"));
    // Beside a column that names its own unit, any other is that of something else.
    const bool has_own = in->options->unit != GS_UNSET ||
                         (in->layout->value_count && gs_column_at(in, *in->layout->values)->unit);
    return has_own ? GS_OK
                   : gs_assign_only(in, GS_ROLE_UNIT, gs_spare(in, holds_units), "unit-column");
}

static gs_unit unit_of(const gs_layout *layout, gs_unit written) {
    return written && !gs_layout_has_registers(layout) ? written : gs_units[written].energy;
}

gs_unit gs_unit_of_column(const gs_layout *layout, const gs_column *column) {
    return layout->unit_is_named ? unit_of(layout, column->unit) : layout->unit;
}

// "Power" also means electricity, as in "power usage".
static bool names_power(const gs_column *column) {
    return gs_name_has_word(column->name,
                            "power|activepower|demand|leistung|puissance|potencia|功率") &&
           !gs_name_has_word(column->name,
                             "energy|consumption|consumed|usage|use|used|supply|supplied");
}

static gs_unit given_unit(const gs_input_options *options) {
    return (gs_unit)(options->unit + 1);
}

static gs_status ask_if_milli(const gs_role_search *in, const char *text, gs_unit unit) {
    if (!gs_writes_milli_or_mega(text))
        return GS_OK;
    return GS_FAIL(
        in->error,
        "'%s' may mean mega or milli; give --unit %s, or else --unit %s --multiplier 0.001", text,
        unit == GS_MW ? "MW" : "MWh", unit == GS_MW ? "W" : "Wh");
}

static gs_status ask_for_unit(const gs_role_search *in, const gs_column *column) {
    if (in->layout->column[GS_ROLE_UNIT] >= 0 || column->unit)
        return GS_OK;
    if (!may_be_energy(column))
        return GS_FAIL(in->error,
                       "column '%s' does not hold active energy; name one that does with "
                       "--value-column, or give --unit kWh to read it as such",
                       column->name);
    const gs_title *above = &in->header->title;
    const gs_unit title = above->unit;
    if (!title && above->other_unit)
        return GS_FAIL(in->error,
                       "'%s' above the header is no active energy; if the readings are, give "
                       "--unit kWh",
                       above->other_unit);
    if (title)
        GS_TRY(ask_if_milli(in, above->unit_text, title));
    if (title && unit_of(in->layout, title) != GS_KWH)
        return GS_FAIL(in->error,
                       "the rows above the header mention %s; give --unit %s, or else --unit kWh",
                       gs_units[title].name, gs_units[title].name);
    if (!title && !in->layout->cumulative && in->layout->kind == GS_LONG && names_power(column))
        return GS_FAIL(in->error, "column '%s' has no unit; give --unit kW, --unit W or --unit kWh",
                       column->name);
    return GS_OK;
}

static gs_status ask_for_multiplier(const gs_role_search *in, const char *text, const char *place) {
    // For "1000 kWh", --unit MWh is an answer too.
    const gs_unit written = gs_unit_in_name(text);
    if (in->options->multiplier > 0 ||
        (written && in->options->unit != GS_UNSET && written != given_unit(in->options)))
        return GS_OK;
    return GS_FAIL(
        in->error,
        "'%s'%s seems to hold a factor; give what the numbers must be multiplied by, such "
        "as --multiplier 1000 or --multiplier 0.001, or --multiplier 1 if that was done",
        gs_cell_excerpt(in->pool, gs_cell_of(text)), place);
}

// Dates, hours and IDs hold numbers that are no factors, so there it takes a unit to raise the
// doubt.
static gs_status ask_for_size(const gs_role_search *in, const gs_column *column) {
    const char *text = column->unit_text;
    if (in->options->unit == GS_UNSET)
        GS_TRY(ask_if_milli(in, text, column->unit));
    const char *unit_part = in->layout->kind == GS_WIDE ? text + strcspn(text, "([") : text;
    return (column->unit || in->layout->kind == GS_LONG) && gs_writes_scale(unit_part)
               ? ask_for_multiplier(in, text, "")
               : GS_OK;
}

static gs_status ask_for_sizes(const gs_role_search *in, int64_t first) {
    const gs_layout *layout = in->layout;
    const gs_title *title = &in->header->title;
    if (title->scale)
        GS_TRY(ask_for_multiplier(in, title->scale, " above the header"));
    if (title->multiplier && layout->column[GS_ROLE_MULTIPLIER] < 0)
        GS_TRY(ask_for_multiplier(in, title->multiplier, " above the header"));
    GS_TRY(ask_for_size(in, gs_column_at(in, first)));
    // The columns of a day or of a wide file are named alike.
    for (int64_t i = 1;
         i < layout->value_count && layout->kind != GS_WIDE && layout->kind != GS_DAYS; i++)
        GS_TRY(ask_for_size(in, gs_column_at(in, layout->values[i])));
    return GS_OK;
}

gs_status gs_find_unit(const gs_role_search *in) {
    gs_layout *layout = in->layout;
    const int64_t first = layout->value_count ? *layout->values : layout->column[GS_ROLE_REGISTER];
    GS_TRY(ask_for_sizes(in, first));
    if (in->options->unit != GS_UNSET) {
        layout->unit = unit_of(in->layout, given_unit(in->options));
        return GS_OK;
    }
    const bool in_pairs = layout->column[GS_ROLE_REGISTER] >= 0;
    layout->unit = unit_of(in->layout, gs_column_at(in, first)->unit);
    layout->unit_is_named = true;
    for (int64_t i = 0; i < layout->value_count + 2 * in_pairs && layout->kind != GS_METER_COLUMNS;
         i++) {
        const int64_t column = i < layout->value_count
                                   ? layout->values[i]
                                   : layout->column[GS_ROLE_REGISTER + i - layout->value_count];
        const gs_unit unit = unit_of(in->layout, gs_column_at(in, column)->unit);
        if (unit != layout->unit)
            return GS_FAIL(in->error,
                           "the columns %s are in %s and in %s; if all are in one unit, give it "
                           "with --unit",
                           gs_header_list(in->pool, in->header, (int64_t[]){first, column}, 2),
                           gs_units[layout->unit].name, gs_units[unit].name);
    }
    return ask_for_unit(in, gs_column_at(in, first));
}
