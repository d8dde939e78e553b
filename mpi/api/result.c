#include "mpi/api/result.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ATTACKS = 6 };

json_t *gs_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

const char *gs_json_text(gs_pool *pool, const json_t *object) {
    const size_t style = JSON_INDENT(2) | JSON_REAL_PRECISION(15);
    const size_t size = json_dumpb(object, NULL, 0, style);
    char *text = GS_NEW(pool, char, (int64_t)size + 1);
    json_dumpb(object, text, size, style);
    return text;
}

json_t *gs_at(const json_t *object, const char *path) {
    GS_SCRATCH(scratch);
    char *rest = gs_format(scratch, "%s", path);
    json_t *found = json_object_get(object, strsep(&rest, "."));
    return rest ? gs_at(found, rest) : found;
}

double gs_number_at(const json_t *object, const char *path) {
    const json_t *found = gs_at(object, path);
    return json_is_number(found) ? json_number_value(found) : NAN;
}

void gs_put_count(json_t *object, const char *key, int64_t count) {
    json_object_set_new(object, key, json_integer(count));
}

void gs_put_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, gs_json_number(value));
}

void gs_put_flag(json_t *object, const char *key, bool value) {
    json_object_set_new(object, key, json_boolean(value));
}

void gs_put_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, json_string(text));
}

void gs_put_checksum(json_t *object, const char *key, uint64_t checksum) {
    json_object_set_new(object, key, json_sprintf("%016" PRIx64, checksum));
}

json_t *gs_put_object(json_t *object, const char *key) {
    json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *gs_put_array(json_t *object, const char *key) {
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *gs_append_object(json_t *array) {
    json_array_append_new(array, json_object());
    return json_array_get(array, json_array_size(array) - 1);
}

static void put_extent(json_t *object, int64_t meters, const gs_columns *calendar) {
    GS_SCRATCH(scratch);
    gs_put_count(object, "meters", meters);
    gs_put_count(object, "steps", calendar->steps);
    gs_put_text(object, "period", gs_columns_describe(scratch, calendar));
}

void gs_put_census(json_t *object, const gs_census *census, const gs_columns *calendar) {
    put_extent(object, census->meters, calendar);
    gs_put_count(object, "missing", census->missing);
    gs_put_count(object, "thieves", census->thieves);
    gs_put_count(object, "unlabelled", census->unlabelled);
}

void gs_note_input(gs_call *call, const gs_census *census, const gs_columns *calendar) {
    const char *labels = census->unlabelled == census->meters
                             ? "no labels"
                             : gs_format(call->pool, "%" PRId64 " thieves, %" PRId64 " unlabelled",
                                         census->thieves, census->unlabelled);
    gs_say(call->job, "%" PRId64 " meters, %s, %.1f%% missing; %s", census->meters,
           gs_columns_describe(call->pool, calendar),
           100.0 * (double)census->missing / (double)census->meters / (double)calendar->steps,
           labels);
    gs_put_census(call->result, census, calendar);
    gs_put_checksum(call->result, "data_checksum", census->checksum);
}

void gs_put_size_estimate(json_t *object, const gs_size_estimate *estimate,
                          const gs_columns *calendar) {
    put_extent(object, estimate->meters, calendar);
    gs_put_flag(object, "meters_are_guessed", estimate->guessed);
    gs_put_count(object, "estimated_rank_bytes", (int64_t)estimate->peak_bytes);
    gs_put_count(object, "held_rank_bytes", (int64_t)estimate->held_bytes);
    gs_put_count(object, "allowed_rank_bytes", (int64_t)estimate->allowed_bytes);
    gs_put_text(object, "allowed_by", estimate->limit);
    json_object_set_new(object, "nodes_needed",
                        estimate->nodes_needed ? json_integer(estimate->nodes_needed)
                                               : json_null());
    gs_put_text(object, "shortage", estimate->shortage);
}

static void put_values(json_t *object, const double *values) {
    for (int m = 0; m < GS_METRICS; m++)
        gs_put_number(object, gs_metric_names[m].key, values[m]);
}

void gs_put_metrics(json_t *object, const char *key, const double *values) {
    put_values(gs_put_object(object, key), values);
}

void gs_put_performance(json_t *object, const gs_metrics *overall, const gs_metrics *parts,
                        int count) {
    gs_put_metrics(object, "metrics", overall->value);
    json_t *confusion = gs_put_object(object, "confusion");
    gs_put_count(confusion, "true_positives", overall->confusion[1][1]);
    gs_put_count(confusion, "false_negatives", overall->confusion[1][0]);
    gs_put_count(confusion, "false_positives", overall->confusion[0][1]);
    gs_put_count(confusion, "true_negatives", overall->confusion[0][0]);
    if (count < 2)
        return;
    json_t *folds = gs_put_array(object, "folds");
    for (int k = 0; k < count; k++)
        put_values(gs_append_object(folds), parts[k].value);
    double deviations[GS_METRICS];
    for (int m = 0; m < GS_METRICS; m++)
        deviations[m] = gs_metrics_spread(parts, count, m);
    gs_put_metrics(object, "deviations", deviations);
}

static double attack_auc(gs_comm *comm, int attack, const gs_scored *scored, const int64_t *row,
                         int64_t count, const gs_meter *meters) {
    GS_SCRATCH(scratch);
    gs_scored *chosen = GS_NEW(scratch, gs_scored, count);
    int64_t taken = 0;
    for (int64_t i = 0; i < count; i++)
        if (!scored[i].thief || meters[row[i]].attack == attack)
            chosen[taken++] = scored[i];
    const gs_roc_curve curve = gs_roc_build(scratch, comm, chosen, taken);
    return gs_roc_auc(comm, &curve);
}

void gs_put_attacks(gs_call *call, const gs_scored *scored, const int64_t *row, int64_t count,
                    const gs_meter *meters) {
    bool injected = false;
    for (int64_t i = 0; i < count; i++)
        injected |= meters[row[i]].attack != 0;
    if (!gs_any(call->job->comm, injected))
        return;
    json_t *by_attack = gs_put_object(call->result, "auc_by_attack");
    for (int attack = 1; attack <= ATTACKS; attack++) {
        const double auc = attack_auc(call->job->comm, attack, scored, row, count, meters);
        if (!isnan(auc))
            gs_put_number(by_attack, gs_format(call->pool, "%d", attack), auc);
    }
}

void gs_put_trust(json_t *object, const gs_trust *trust) {
    gs_put_text(object, "learned_from", gs_learned_from_name(trust->learned_from));
    gs_put_text(object, "probabilities", gs_basis_name(trust->basis));
    gs_put_number(object, "theft_rate", trust->theft_rate);
    gs_put_flag(object, "inspected_differ_from_population", trust->selected);
    gs_put_flag(object, "like_chance", trust->is_chance);
}
