// Each rank keeps the first few values of each column, in alphabetical order, so that merging them
// gives the same on any number of ranks. To see whether a column changes within a meter, each pair
// of a meter and a value goes to the rank that owns the meter.
#include "mpi/input/unused_columns.h"

#include "mpi/comm/directory.h"
#include "src/base/numeric.h"
#include "src/schema/value_words.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_VALUES = 8, VALUE_BYTES = 56, NAME_BYTES = 128, MOST_COLUMNS = 4 * GS_MOST_WATCHED };

typedef struct {
    uint64_t key; // of its name and its reason
    gs_watch reason;
    int count;
    bool has_more, changes; // within a meter; for a second ID, also the meter within it
    char name[NAME_BYTES], values[MOST_VALUES][VALUE_BYTES];
} column_notes;

// Two different values with one key show that the column changes.
typedef struct {
    uint64_t key, value, column;
} pairing;

struct gs_unused_columns {
    column_notes columns[MOST_COLUMNS];
    int count;
    gs_directory pairings;
    bool reviewed;
};

gs_unused_columns *gs_unused_columns_create(gs_pool *pool) {
    gs_unused_columns *unused = GS_NEW(pool, gs_unused_columns, 1);
    unused->pairings = (gs_directory){.pool = pool, .record_size = sizeof(pairing)};
    return unused;
}

// Null if there is no more room.
static column_notes *notes_of(gs_unused_columns *unused, const char *name, gs_watch reason) {
    for (int i = 0; i < unused->count; i++)
        if (unused->columns[i].reason == reason &&
            !strncmp(unused->columns[i].name, name, NAME_BYTES - 1))
            return &unused->columns[i];
    if (unused->count == MOST_COLUMNS)
        return NULL;
    column_notes *notes = &unused->columns[unused->count++];
    snprintf(notes->name, sizeof notes->name, "%s", name);
    notes->key = gs_draw(gs_hash_text(notes->name), reason);
    notes->reason = reason;
    return notes;
}

static void add_value(column_notes *notes, gs_cell value) {
    char text[VALUE_BYTES] = {0};
    int64_t size = gs_min(value.size, VALUE_BYTES - 1);
    while (size < value.size && (value.text[size] & 0xc0) == 0x80)
        size--;
    for (int64_t i = 0; i < size; i++)
        text[i] = (unsigned char)value.text[i] < ' ' ? ' ' : value.text[i];
    int at = notes->count;
    while (at && strcmp(text, notes->values[at - 1]) < 0)
        at--;
    if (at && !strcmp(text, notes->values[at - 1]))
        return;
    notes->has_more |= notes->count == MOST_VALUES;
    if (at == MOST_VALUES)
        return;
    notes->count = (int)gs_min(notes->count + 1, MOST_VALUES);
    memmove(notes->values[at + 1], notes->values[at],
            (size_t)(notes->count - 1 - at) * VALUE_BYTES);
    memcpy(notes->values[at], text, VALUE_BYTES);
}

static void add_pairing(gs_unused_columns *unused, uint64_t column, uint64_t key, uint64_t value) {
    pairing *added = gs_directory_add(&unused->pairings, gs_draw(column, key));
    added->value = value;
    added->column = column;
}

void gs_note_unused_cells(gs_unused_columns *unused, const gs_header *header,
                          const gs_layout *layout, const gs_cell *cells, uint64_t meter_key) {
    for (int i = 0; i < layout->watched_count && !unused->reviewed; i++) {
        const gs_watched_column watched = layout->watched[i];
        const gs_cell cell = cells[watched.column];
        if (watched.reason == GS_WATCH_FLAG &&
            (layout->kind == GS_WIDE || layout->kind == GS_FEATURES))
            continue;
        column_notes *notes =
            notes_of(unused, header->columns[watched.column].name, watched.reason);
        if (!notes)
            continue;
        add_value(notes, cell);
        const uint64_t value = gs_cell_key(cell);
        if (watched.reason == GS_WATCH_SECOND_ID && value) {
            add_pairing(unused, notes->key, meter_key, value);
            add_pairing(unused, notes->key, ~value, meter_key);
        } else if (layout->kind != GS_WIDE &&
                   (watched.reason == GS_WATCH_STATUS || watched.reason == GS_WATCH_FLAG)) {
            add_pairing(unused, notes->key, meter_key, value);
        }
    }
}

void gs_note_left_out(gs_unused_columns *unused, const char *column, gs_cell value) {
    column_notes *notes = notes_of(unused, column, GS_WATCH_LEFT_OUT);
    if (notes)
        add_value(notes, value);
}

void gs_note_quality(gs_unused_columns *unused, const char *name, gs_cell value, double reading) {
    const gs_watch lists[] = {GS_WATCH_QUALITIES, reading == 0 ? GS_WATCH_QUALITIES_OF_ZEROS
                                                               : GS_WATCH_QUALITIES_OF_USE};
    for (int i = 0; i < GS_COUNT(lists) - !!isnan(reading); i++) {
        column_notes *notes = notes_of(unused, name, lists[i]);
        if (notes)
            add_value(notes, value);
    }
}

static int by_name(const void *left, const void *right) {
    const column_notes *a = left, *b = right;
    return a->reason != b->reason ? GS_ORDER(a->reason, b->reason) : strcmp(a->name, b->name);
}

static void merge_notes(gs_comm *comm, gs_unused_columns *unused) {
    GS_SCRATCH(scratch);
    int64_t count;
    column_notes *all =
        gs_gather_all(scratch, comm, unused->columns, unused->count, sizeof *all, &count);
    qsort(all, (size_t)count, sizeof *all, by_name);
    memset(unused->columns, 0, sizeof unused->columns);
    unused->count = 0;
    for (const column_notes *from = all; from < all + count; from++) {
        column_notes *to = notes_of(unused, from->name, from->reason);
        for (int i = 0; to && i < from->count; i++) {
            add_value(to, gs_cell_of(from->values[i]));
            to->has_more |= from->has_more;
        }
    }
}

static void find_changes(gs_comm *comm, gs_unused_columns *unused) {
    gs_directory_settle(comm, &unused->pairings);
    const pairing *pairs = unused->pairings.records;
    int64_t changes[MOST_COLUMNS] = {0};
    for (int64_t i = 1; i < unused->pairings.count; i++)
        for (int c = 0; c < unused->count && pairs[i].key == pairs[i - 1].key &&
                        pairs[i].value != pairs[i - 1].value;
             c++)
            changes[c] |= unused->columns[c].key == pairs[i].column;
    gs_max_i64(comm, changes, unused->count);
    for (int c = 0; c < unused->count; c++)
        unused->columns[c].changes = changes[c];
    gs_release(unused->pairings.records);
}

static const char *list_values(gs_pool *pool, const column_notes *notes) {
    gs_text list = {.pool = pool};
    for (int i = 0; i < notes->count; i++)
        gs_text_add(&list, "%s%s", i ? ", " : "", *notes->values[i] ? notes->values[i] : "blank");
    gs_text_add(&list, "%s", notes->has_more ? " and more" : "");
    return list.bytes;
}

static int count_meaning(const column_notes *notes, gs_value_meaning meaning) {
    int count = 0;
    for (int i = 0; i < notes->count; i++)
        count += gs_meaning_of_value(notes->values[i]) == meaning;
    return count;
}

// COLUMN=A,B for the values whose meanings are in a set of bits. Unless that picks some and leaves
// some, only the user can choose, and it is COLUMN=VALUE.
static const char *filter_of(gs_pool *pool, const column_notes *notes, unsigned meanings) {
    gs_text filter = {.pool = pool};
    gs_text_add(&filter, "%s=", notes->name);
    int listed = 0;
    for (int i = 0; i < notes->count; i++)
        if (meanings >> gs_meaning_of_value(notes->values[i]) & 1)
            gs_text_add(&filter, "%s%s", listed++ ? "," : "", notes->values[i]);
    const bool decides = listed && listed < notes->count && !notes->has_more;
    return gs_shell_word(pool, decides ? filter.bytes : gs_format(pool, "%s=VALUE", notes->name));
}

// The likeliest remedy comes first.
static const char *ask_about_status(gs_pool *pool, const column_notes *notes,
                                    const gs_unused_review *review) {
    const char *name = gs_shell_word(pool, notes->name);
    const bool has_lost = count_meaning(notes, GS_LOST_READING),
               has_other = count_meaning(notes, GS_OTHER_CHANNEL);
    gs_text text = {.pool = pool};
    gs_text_add(&text, "may be a status or a channel; give ");
    if (has_other || !has_lost)
        gs_text_add(&text, "--where %s to keep only such rows, ",
                    filter_of(pool, notes, ~(1u << GS_OTHER_CHANNEL)));
    if (has_lost || !has_other)
        gs_text_add(&text, "--missing-where %s to mark such rows as missing, ",
                    filter_of(pool, notes, 1u << GS_LOST_READING));
    if (!has_lost && !has_other)
        gs_text_add(&text, "--repeats sum to add channels, ");
    if (!has_lost && !has_other && !review->has_ids)
        gs_text_add(&text, "--id-column %s if it names the meter, ", name);
    gs_text_add(&text, "or --ignore-columns %s", name);
    return text.bytes;
}

// --repeats says what to do with tariffs, but not which readings are lost, or are no use at all.
static bool may_be_status(const column_notes *notes, const gs_input_options *options) {
    if (notes->count < 2)
        return false;
    if (!notes->has_more &&
        (count_meaning(notes, GS_LOST_READING) || count_meaning(notes, GS_OTHER_CHANNEL)))
        return true;
    if (options->repeats != GS_REFUSE_REPEATS)
        return false;
    return notes->changes &&
           (notes->has_more || count_meaning(notes, GS_SOUND_READING) < notes->count);
}

// A few plain words are more likely channels than the names of meters.
static bool may_be_no_id(const column_notes *notes, const gs_unused_review *review) {
    enum { MOST_CHANNELS = 4, SHORTEST_WORD = 3 };
    if (!review->meters_share_files || notes->has_more)
        return false;
    bool words = notes->count <= MOST_CHANNELS && !gs_other_columns_are_dismissed(review->options);
    for (int i = 0; i < notes->count; i++)
        words &=
            strlen(notes->values[i]) >= SHORTEST_WORD && !strpbrk(notes->values[i], "0123456789");
    return words || count_meaning(notes, GS_OTHER_CHANNEL) || count_meaning(notes, GS_LOST_READING);
}

static bool holds_only_one(const column_notes *notes) {
    for (int i = 0; i < notes->count; i++) {
        double value;
        if (gs_parse_number(gs_cell_of(notes->values[i]), (gs_decimal_mark){'.', true}, &value) !=
                GS_PARSED ||
            !(isnan(value) || value == 1))
            return false;
    }
    return true;
}

static bool holds_value(const column_notes *notes, const char *value) {
    for (int i = 0; i < notes->count; i++)
        if (!strcmp(notes->values[i], value))
            return true;
    return notes->has_more;
}

// Once other columns are dismissed, only a quality that plainly spoils readings raises a question:
// one that says so, or an unknown one that only zeros have.
static bool qualities_matter(gs_unused_columns *unused, const column_notes *all,
                             const gs_input_options *options) {
    if (!gs_other_columns_are_dismissed(options))
        return all->count > 1 &&
               (all->has_more || count_meaning(all, GS_SOUND_READING) < all->count);
    const column_notes *zeros = notes_of(unused, all->name, GS_WATCH_QUALITIES_OF_ZEROS);
    const column_notes *use = notes_of(unused, all->name, GS_WATCH_QUALITIES_OF_USE);
    if (!zeros || !use)
        return false;
    bool matter = count_meaning(zeros, GS_LOST_READING) || count_meaning(use, GS_LOST_READING);
    for (int i = 0; i < zeros->count; i++)
        matter |= use->count && gs_meaning_of_value(zeros->values[i]) != GS_SOUND_READING &&
                  !holds_value(use, zeros->values[i]);
    return matter;
}

// Null if the column raises none.
static const char *question_of(gs_pool *pool, gs_unused_columns *unused, const column_notes *notes,
                               const gs_unused_review *review) {
    const char *name = gs_shell_word(pool, notes->name);
    if (notes->reason == GS_WATCH_STATUS && may_be_status(notes, review->options))
        return ask_about_status(pool, notes, review);
    if (notes->reason == GS_WATCH_QUALITIES && qualities_matter(unused, notes, review->options))
        return gs_format(pool,
                         "may be the quality of each reading; give --missing-where %s to mark such "
                         "readings as missing, or --ignore-columns %s",
                         filter_of(pool, notes, 1u << GS_LOST_READING), name);
    if (notes->reason == GS_WATCH_FACTOR && !holds_only_one(notes))
        return gs_format(
            pool, "may multiply the readings; give --multiplier-column %s or --ignore-columns %s",
            name, name);
    if (notes->reason == GS_WATCH_SECOND_ID && notes->changes && notes->count > 1)
        return gs_format(
            pool,
            "is a second ID, and not one to one with the first; give --id-column %s to "
            "follow it, or --ignore-columns %s",
            name, name);
    if (notes->reason == GS_WATCH_FLAG && notes->changes &&
        !gs_other_columns_are_dismissed(review->options))
        return gs_format(
            pool,
            "changes within a meter, so it may be no label; give --label-column %s if it "
            "marks theft, --missing-where %s if it marks lost readings, or else "
            "--label-column none",
            name, filter_of(pool, notes, 1u << GS_LOST_READING));
    if (notes->reason == GS_WATCH_ID && may_be_no_id(notes, review))
        return gs_format(pool,
                         "may name meters or channels; give --id-column %s for meters, or else "
                         "--id-column none with --where %s or --repeats sum",
                         name, filter_of(pool, notes, ~(1u << GS_OTHER_CHANNEL)));
    return NULL;
}

static void say_values(gs_job *job, const column_notes *notes, const gs_unused_review *review) {
    GS_SCRATCH(scratch);
    const char *values = list_values(scratch, notes);
    if (notes->reason == GS_WATCH_LEFT_OUT)
        gs_say(job, "%s: left out where '%s' is %s", review->name, notes->name, values);
    else if (notes->reason == GS_WATCH_FLAG && notes->changes)
        gs_say(job, "%s: '%s' changes within a meter, so it is no label", review->name,
               notes->name);
    else if (notes->reason <= GS_WATCH_FACTOR && !notes->has_more &&
             (notes->count > 1 || *notes->values[0]))
        gs_say(job, "%s: '%s' is not used, and holds %s", review->name, notes->name, values);
}

gs_status gs_review_unused_columns(gs_job *job, gs_unused_columns *unused,
                                   gs_unused_review *review) {
    GS_SCRATCH(scratch);
    unused->reviewed = true;
    if (!gs_any(job->comm, unused->count))
        return GS_OK;
    merge_notes(job->comm, unused);
    find_changes(job->comm, unused);
    gs_text questions = {.pool = scratch};
    for (const column_notes *notes = unused->columns; notes < unused->columns + unused->count;
         notes++) {
        const char *question = question_of(scratch, unused, notes, review);
        if (question)
            gs_text_add(&questions, "%s '%s' (%s) %s", questions.size ? ". Column" : "column",
                        notes->name, list_values(scratch, notes), question);
        else
            say_values(job, notes, review);
        review->flag_is_no_label |= notes->reason == GS_WATCH_FLAG && notes->changes;
    }
    return questions.size ? GS_FAIL(&job->error, "%s: %s", review->name, questions.bytes) : GS_OK;
}
