// What a column's name, and the sample of its cells, say of it.
#pragma once

#include "src/schema/header.h"

typedef bool (*gs_column_test)(const gs_column *column);

// `names` is a list as in src/schema/names.h.
bool gs_is_called(const gs_column *column, const char *names);

// It has a name or a cell.
bool gs_is_any(const gs_column *column);
bool gs_is_named(const gs_column *column);
// Any unit, in a row of units.
bool gs_has_unit_beneath(const gs_column *column);
bool gs_has_value_name(const gs_column *column);
bool gs_has_label_name(const gs_column *column);
bool gs_may_be_label(const gs_column *column);

// For the columns of a wide file.
bool gs_is_named_by_date(const gs_column *column);
bool gs_belongs_among_dates(const gs_column *column);
bool gs_belongs_among_named_months(const gs_column *column);

bool gs_holds_numbers(const gs_column *column);
bool gs_holds_text(const gs_column *column);
bool gs_holds_distinct_texts(const gs_column *column);
bool gs_holds_dates(const gs_column *column);
// Dates in any spelling, also as numbers.
bool gs_may_hold_dates(const gs_column *column);
bool gs_holds_clocks(const gs_column *column);
bool gs_holds_wholes(const gs_column *column);

bool gs_names_a_start(const gs_column *column);
bool gs_names_an_end(const gs_column *column);
// Such as "gas_kwh", "Export" or "cost".
bool gs_names_no_consumption(const gs_column *column);
// Such as "quality", "read type" or "channel".
bool gs_names_a_kind_of_reading(const gs_column *column);
// Notes, money, weather and parts of the date, none of which changes what a reading means.
bool gs_names_something_harmless(const gs_column *column);
