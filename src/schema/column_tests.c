#include "src/schema/column_tests.h"

#include "src/schema/names.h"
#include "src/text/date.h"

// No usual name starts with a digit, so the dates of a wide file are passed over quickly.
bool gs_is_called(const gs_column *column, const char *names) {
    return !gs_is_digit(*column->name) && gs_name_among(gs_cell_of(column->name), names) >= 0;
}

bool gs_is_any(const gs_column *column) {
    return *column->name || column->filled;
}

bool gs_is_named(const gs_column *column) {
    return *column->name;
}

// Impossible dates count too, so that they are refused and not passed over.
bool gs_is_named_by_date(const gs_column *column) {
    gs_moment moment;
    const gs_cell name = gs_date_in_name(column->name);
    return gs_date_orders(name) || ((int64_t)strspn(name.text, "0123456789.,") < name.size &&
                                    gs_parse_time(name, GS_ANY_ORDER, &moment) != GS_MALFORMED);
}

// Such as "Total 2024" or "2024 kWh".
static bool is_named_as_sum(const gs_column *column) {
    const char *word = column->name + strspn(column->name, "0123456789");
    return gs_name_among((gs_cell){word, (int64_t)strcspn(word, "0123456789")},
                         GS_TOTAL_NAMES "|totalkwh|year|annual|ytd|avg|" GS_VALUE_NAMES) >= 0;
}

// Mistyped dates count too.
bool gs_belongs_among_dates(const gs_column *column) {
    return gs_is_named_by_date(column) ||
           (strspn(column->name, "0123456789-/.") > 2 && !is_named_as_sum(column));
}

bool gs_has_unit_beneath(const gs_column *column) {
    return column->unit_text != column->name && strcmp(column->unit_text, "-") != 0;
}

bool gs_has_value_name(const gs_column *column) {
    return gs_is_called(column, GS_VALUE_NAMES);
}

bool gs_has_label_name(const gs_column *column) {
    return gs_is_called(column, GS_LABEL_NAMES);
}

// These names have other uses too, so the content must agree.
bool gs_may_be_label(const gs_column *column) {
    return column->labels == column->filled && gs_is_called(column, "target|class|y|tampered|类别");
}

// Row numbers are no data, and in a sorted file they would give the label away.
bool gs_holds_numbers(const gs_column *column) {
    return *column->name && (column->numbers || !column->filled) &&
           !gs_is_called(column, "unnamed0|row|rowno|rownumber|rownum|序号");
}

bool gs_holds_text(const gs_column *column) {
    return column->filled && !column->numbers;
}

bool gs_holds_distinct_texts(const gs_column *column) {
    return gs_holds_text(column) && 2 * column->distinct > column->filled + 1;
}

bool gs_holds_dates(const gs_column *column) {
    return gs_holds_text(column) && 2 * column->dates > column->filled;
}

bool gs_may_hold_dates(const gs_column *column) {
    return gs_holds_dates(column) || (column->filled && column->dates == column->filled);
}

bool gs_holds_clocks(const gs_column *column) {
    return 2 * column->clocks > column->filled;
}

bool gs_holds_wholes(const gs_column *column) {
    return column->filled && column->wholes == column->filled;
}

#define START_WORDS                                                                                \
    "start|starts|starting|begin|beginning|from|starttime|startdate|startdatetime|intervalstart|"  \
    "periodstart|fromdate|von|van|fra|desde|开始|起始"
#define END_WORDS                                                                                  \
    "end|ends|ending|to|until|endtime|enddate|enddatetime|intervalend|periodend|hourending|"       \
    "todate|bis|tot|til|hasta|结束|截止"

bool gs_names_a_start(const gs_column *column) {
    return gs_name_has_word(column->name, START_WORDS) &&
           !gs_name_has_word(column->name, END_WORDS);
}

bool gs_names_an_end(const gs_column *column) {
    return gs_name_has_word(column->name, END_WORDS) &&
           !gs_name_has_word(column->name, START_WORDS);
}

bool gs_names_no_consumption(const gs_column *column) {
    return gs_name_has_word(column->name, "gas|export|exported|generation|generated|production|"
                                          "cost|price|voltage|temperature|反向") ||
           gs_cell_among(gs_cell_of(column->name), "current") >= 0;
}

bool gs_names_a_kind_of_reading(const gs_column *column) {
    return gs_name_has_word(
        column->name, "status|quality|flag|flags|valid|invalid|validity|missing|error|state|type|"
                      "readtype|kind|channel|register|direction|flow|obis|suffix|tariff|rate|fuel|"
                      "commodity|category|unit|units|uom|状态|类型|质量");
}

bool gs_names_something_harmless(const gs_column *column) {
    return gs_name_has_word(column->name,
                            "note|notes|comment|comments|remark|remarks|cost|costs|price|charge|"
                            "currency|temp|temperature|weather|duration|year|month|week|weekday|"
                            "weekend|dayofweek|dow|day|days|hour|season|holiday|timezone|tz|"
                            "voltage|humidity|frequency|备注|星期") &&
           !gs_names_a_kind_of_reading(column);
}

// Months in another language are named much like the English ones, and must not be passed over.
bool gs_belongs_among_named_months(const gs_column *column) {
    const size_t word = strcspn(column->name, "0123456789");
    const size_t digits = strspn(column->name + word, "0123456789");
    return gs_belongs_among_dates(column) ||
           (word > 3 && strchr("- /'", column->name[word - 1]) && (digits == 2 || digits == 4) &&
            !column->name[word + digits] && !gs_holds_text(column) && !is_named_as_sum(column));
}
