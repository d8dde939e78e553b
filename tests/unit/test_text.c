#include "tests/support/check.h"
#include "tests/support/text_properties.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/readings/registers.h"
#include "src/text/date.h"
#include "src/text/number.h"
#include "src/text/rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const gs_decimal_mark point = {'.', true}, comma = {',', true};

static gs_rng seeded(const char *purpose) {
    return (gs_rng){.stream = gs_stream(1, purpose, 0)};
}

static int64_t below(gs_rng *rng, int64_t limit) {
    return gs_below(gs_next(rng), limit);
}

static gs_cell random_text(gs_rng *rng, const char *alphabet, char *text, int64_t most) {
    const int64_t size = below(rng, most + 1);
    for (int64_t i = 0; i < size; i++)
        text[i] = alphabet[below(rng, (int64_t)strlen(alphabet))];
    return (gs_cell){text, size};
}

static void assert_holds(const char *broken, gs_cell text) {
    if (broken)
        fail_test("not true of '%.*s': %s", (int)text.size, text.text, broken);
}

static double number(const char *text, gs_decimal_mark decimal) {
    double value;
    if (gs_parse_number(gs_cell_of(text), decimal, &value) != GS_PARSED)
        fail_test("'%s' was refused", text);
    return value;
}

TEST(numbers_equal_those_of_the_c_library) {
    gs_rng rng = seeded("numbers");
    for (int i = 0; i < 30000; i++) {
        char text[64];
        const double drawn = gs_normal(gs_next(&rng)) * pow(10, (double)below(&rng, 9) - 3);
        snprintf(text, sizeof text, i % 4 ? "%.*f" : "%.*e", (int)below(&rng, 10), drawn);
        const double expected = strtod(text, NULL);
        assert_true(number(text, point) == expected);
        assert_holds(broken_cell_property(gs_cell_of(text)), gs_cell_of(text));
        if (strchr(text, '.'))
            *strchr(text, '.') = ',';
        assert_true(number(text, comma) == expected);
    }
}

TEST(marks_between_thousands_are_told_from_decimal_marks) {
    assert_true(number("1,234.5", comma) == 1234.5 && number("1.234,5", point) == 1234.5);
    assert_true(number("1 234,5", comma) == 1234.5 && number("1'234'567", point) == 1234567);
    assert_true(number("1,234", point) == 1234 && number("1,234", comma) == 1.234);
    assert_true(number("0,234", point) == 0.234 && number("\u22123", point) == -3);
    double value;
    assert_int_equal(gs_parse_number(gs_cell_of("1,234"), (gs_decimal_mark){'.'}, &value),
                     GS_AMBIGUOUS);
    assert_int_equal(gs_parse_number(gs_cell_of("1e39"), point, &value), GS_OUT_OF_RANGE);
    const char *const malformed[] = {".", "1.2.3", "12,34,5", "1 2", "1e", "--1", "inf", "0x10"};
    for (int i = 0; i < GS_COUNT(malformed); i++)
        assert_int_equal(gs_parse_number(gs_cell_of(malformed[i]), point, &value), GS_MALFORMED);
}

TEST(dates_read_back_from_every_spelling) {
    static const struct {
        const char *format;
        unsigned orders;
        int64_t unit;
    } spellings[] = {
        {"%F", GS_ANY_ORDER, GS_DAY},           {"%FT%T", GS_ANY_ORDER, 1},
        {"%F %T.250+05:30", GS_ANY_ORDER, 1},   {"%Y%m%dT%H%M%SZ", GS_ANY_ORDER, 1},
        {"%Y/%-m/%-d %-H:%M", GS_DMY, 60},      {"%Y%m%d", GS_ANY_ORDER, GS_DAY},
        {"%Y%m%d%H%M", GS_ANY_ORDER, 60},       {"%Y年%-m月%-d日 %R", GS_ANY_ORDER, 60},
        {"%d.%m.%Y %R", GS_ANY_ORDER, 60},      {"%-m/%-d/%Y %-I:%M:%S %p", GS_MDY, 1},
        {"%d/%m/%y", GS_DMY, GS_DAY},           {"%y-%m-%d", GS_YMD, GS_DAY},
        {"%d-%b-%Y", GS_ANY_ORDER, GS_DAY},     {"%A, %B %-d, %Y", GS_ANY_ORDER, GS_DAY},
        {"%a %d %b %Y %T GMT", GS_ANY_ORDER, 1}};
    gs_rng rng = seeded("dates");
    for (int i = 0; i < 15000; i++) {
        const int s = i % GS_COUNT(spellings);
        const int64_t span = gs_date_time((gs_date){2060, 1, 1}), unit = spellings[s].unit;
        const time_t time =
            gs_date_time((gs_date){2000, 1, 1}) + below(&rng, span / 2 / unit) * unit;
        char text[64];
        strftime(text, sizeof text, spellings[s].format, gmtime(&time));
        gs_moment moment;
        if (gs_parse_time(gs_cell_of(text), spellings[s].orders, &moment) || moment.time != time)
            fail_test("'%s' was misread", text);
    }
}

TEST(doubtful_dates_are_refused) {
    gs_moment moment;
    assert_int_equal(gs_parse_time(gs_cell_of("01/02/2014"), GS_ANY_ORDER, &moment), GS_AMBIGUOUS);
    assert_int_equal(gs_parse_time(gs_cell_of("02/02/2014"), GS_ANY_ORDER, &moment), GS_PARSED);
    const char *const impossible[] = {"2014-02-29", "9999-12-31", "1900-01-01", "13/13/2014"};
    for (int i = 0; i < GS_COUNT(impossible); i++)
        assert_int_equal(gs_parse_time(gs_cell_of(impossible[i]), GS_ANY_ORDER, &moment),
                         GS_OUT_OF_RANGE);
    assert_int_equal(gs_parse_time(gs_cell_of("2014-01-01 25:00"), GS_YMD, &moment), GS_MALFORMED);
}

TEST(random_cells_keep_their_properties) {
    gs_rng rng = seeded("cells");
    for (int i = 0; i < 40000; i++) {
        char text[16];
        const gs_cell cell = random_text(&rng, "00112234959..,-/: e", text, i % 2 ? 8 : 16);
        assert_holds(broken_cell_property(cell), cell);
    }
}

TEST(random_rows_keep_their_properties) {
    const char *const alphabets[] = {"ab1,,\n\r\" ", "abcdefg123,,,\n", "a,\n",
                                     "abcdefg1234567,\""};
    gs_rng rng = seeded("rows");
    for (int i = 0; i < 8000; i++) {
        char text[300];
        const gs_cell rows = random_text(&rng, alphabets[i % GS_COUNT(alphabets)], text, 300);
        assert_holds(broken_row_property(rows, ','), rows);
        assert_holds(broken_header_property(rows), rows);
    }
}

TEST(written_cells_read_back) {
    gs_rng rng = seeded("written cells");
    for (int i = 0; i < 3000; i++) {
        GS_SCRATCH(scratch);
        char cells[5][16] = {0};
        gs_text line = {.pool = scratch};
        for (int c = 0; c < 5; c++) {
            random_text(&rng, "ab ,;\"\n", cells[c], 15);
            gs_text_add_cell(&line, cells[c]);
            gs_text_add(&line, c < 4 ? "," : "\n%*s", GS_TEXT_PADDING, "");
        }
        gs_csv_row row = gs_csv_row_create(scratch, ',', 100);
        const char *end = line.bytes + line.size - GS_TEXT_PADDING;
        assert_ptr_equal(gs_split_row(&row, line.bytes, end), end);
        assert_int_equal(row.count, 5);
        for (int c = 0; c < 5; c++)
            assert_string_equal(gs_cell_copy(scratch, row.cells[c]),
                                gs_cell_copy(scratch, gs_cell_trim(gs_cell_of(cells[c]))));
    }
}

static double thousandths(int64_t count) {
    char text[32];
    snprintf(text, sizeof text, "%" PRId64 ".%03" PRId64, count / 1000, count % 1000);
    return number(text, point);
}

TEST(registers_are_differenced_in_exact_decimals) {
    gs_rng rng = seeded("registers");
    for (int i = 0; i < 20000; i++) {
        const int64_t before = below(&rng, 900000000000000) >> below(&rng, 40);
        const int64_t use = below(&rng, 100000);
        assert_true(gs_register_use(thousandths(before), thousandths(before + use), INFINITY) ==
                    thousandths(use));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_equal_those_of_the_c_library),
        cmocka_unit_test(marks_between_thousands_are_told_from_decimal_marks),
        cmocka_unit_test(dates_read_back_from_every_spelling),
        cmocka_unit_test(doubtful_dates_are_refused),
        cmocka_unit_test(random_cells_keep_their_properties),
        cmocka_unit_test(random_rows_keep_their_properties),
        cmocka_unit_test(written_cells_read_back),
        cmocka_unit_test(registers_are_differenced_in_exact_decimals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
