#include "mpi/model/trust.h"

#include "mpi/model/probe.h"
#include "mpi/stats/calibration.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/vector_math.h"
#include "src/features/records.h"

#include <math.h>
#include <string.h>

// Where nothing says how many steal, this sets the scale of the probabilities, and so the flags.
static const double ASSUMED_THEFT_RATE = 0.03;
// Labels on this share of the meters are the population itself.
static const double NEARLY_ALL = 0.9;
// Random visits must have found this many thieves, or be this many, to give a rate.
enum { FEWEST_RANDOM_THIEVES = 5, ENOUGH_RANDOM_VISITS = 300, MOST_COMPARED = 6000 };
enum { STEEPNESS_STEPS = 8 };
static const double MOST_STEEPNESS = 3, UNSEEN_THIEVES = 0.2;
static const char GROUP[] = "trust";

static const char *const TEACHERS[] = {[GS_FROM_LABELS] = "labels",
                                       [GS_FROM_INSPECTIONS] = "inspections",
                                       [GS_FROM_THIEVES] = "thieves only",
                                       [GS_FROM_PRACTICE] = "injected theft"};
static const char *const BASES[] = {[GS_AS_LABELLED] = "as labelled",
                                    [GS_BY_THEFT_RATE] = "theft rate",
                                    [GS_BY_RANDOM_VISITS] = "random visits",
                                    [GS_UNCORRECTED] = "uncorrected",
                                    [GS_ASSUMED] = "assumed"};

const char *gs_learned_from_name(gs_learned_from learned_from) {
    return TEACHERS[learned_from];
}

const char *gs_basis_name(gs_basis basis) {
    return BASES[basis];
}

// Sets the labelled meters against others, which for inspections are taken as of the same days.
static gs_status probe_selection(gs_job *job, const gs_training_set *set, gs_probe *probe) {
    GS_SCRATCH(scratch);
    const gs_table *all = &set->table;
    const gs_rows *sides[] = {gs_is_as_of(set->recipe) ? &set->controls : &set->unlabelled,
                              &set->labelled};
    float *side_of = GS_NEW(scratch, float, all->count); // 1 + the side; 0 for neither
    int64_t count = 0;
    for (int side = 0; side < 2; side++) {
        const int64_t total = gs_total(job->comm, sides[side]->count);
        for (int64_t i = 0; i < sides[side]->count; i++)
            if (gs_below(gs_draw(1, gs_row_key(sides[side], i)), total) < MOST_COMPARED)
                side_of[sides[side]->index[i]] = (float)(1 + side), count++;
    }
    float *values = GS_NEW(scratch, float, count * all->width),
          *target = GS_NEW(scratch, float, count);
    uint64_t *key = GS_NEW(scratch, uint64_t, count);
    for (int64_t row = 0, i = 0; row < all->count; row++)
        if (side_of[row] > 0) {
            memcpy(values + i * all->width, all->values + row * all->width,
                   (size_t)all->width * sizeof *values);
            key[i] = all->key[row];
            target[i++] = side_of[row] - 1;
        }
    return gs_probe_run(job, &(gs_table){count, all->width, values, all->columns, key, key, target},
                        probe);
}

// Each row's probability, by the fold that did not see it.
static gs_status score_population(gs_job *job, const gs_setup *setup, const gs_split *split,
                                  const gs_state *folds, const gs_rows *rows,
                                  double *probabilities) {
    const gs_training_set *set = split->set;
    for (int k = 0; k < split->models; k++) {
        GS_SCRATCH(scratch);
        gs_rows own = *rows, rest;
        if (split->models > 1)
            gs_split_rows(scratch, split, rows, k, &own, &rest);
        const gs_state *fold = gs_state_find_item(folds, k);
        gs_chain chain;
        gs_calibration calibration;
        GS_TRY(
            gs_chain_open(scratch, &setup->method, fold, &set->data.calendar, &chain, &job->error));
        GS_TRY(gs_calibration_load(gs_state_find(fold, "calibration"), &calibration, &job->error));
        float *log_odds = GS_NEW(scratch, float, own.count);
        gs_chain_score(&chain, &own, log_odds);
        for (int64_t i = 0; i < own.count; i++)
            *probabilities++ =
                gs_calibrate(&calibration, log_odds[i], set->data.meters[own.index[i]].cause);
    }
    return GS_OK;
}

// Tips lead crews to thieves whose readings show nothing, and falls in use to honest meters that
// look like thieves, so a calibration on inspections is too flat. The steepness at which the
// thieves who were found are likeliest, among all meters, errs the other way, since crews find the
// obvious thieves first. This gives the geometric mean of the two.
static double choose_steepness(gs_comm *comm, const gs_trial *trial, const double *population,
                               int64_t count, double rate) {
    double chosen = 1, best = -INFINITY;
    for (int step = 0; step <= STEEPNESS_STEPS; step++) {
        const double steepness = pow(MOST_STEEPNESS, (double)step / STEEPNESS_STEPS);
        const gs_correction correction =
            gs_correction_to_rate(comm, population, count, steepness, rate);
        gs_exact likelihood = {0};
        // A share of the thieves shows in no reading, and says nothing of the steepness.
        for (int64_t i = 0; i < trial->first[trial->models]; i++)
            if (trial->scored[i].thief)
                gs_exact_add(&likelihood, log(gs_corrected(trial->scored[i].score, correction) +
                                              UNSEEN_THIEVES * rate));
        gs_sum_exact(comm, &likelihood, 1);
        if (gs_exact_value(&likelihood) > best)
            best = gs_exact_value(&likelihood), chosen = steepness;
    }
    return sqrt(chosen);
}

// Without any unlabelled meter, the labelled ones are the population.
static gs_status correct_to_rate(gs_job *job, const gs_setup *setup, const gs_split *split,
                                 const gs_trial *trial, const gs_state *folds, double rate,
                                 gs_correction *correction) {
    GS_SCRATCH(scratch);
    const gs_training_set *set = split->set;
    const bool others = gs_total(job->comm, set->unlabelled.count) >=
                        gs_min(MOST_COMPARED / 10, set->census.meters / 2);
    const gs_rows *rows = others ? &set->unlabelled : &set->labelled;
    double *probabilities = GS_NEW(scratch, double, rows->count);
    GS_TRY(gs_job_agree(job, score_population(job, setup, split, folds, rows, probabilities)));
    const double steepness =
        others && set->learned_from == GS_FROM_INSPECTIONS
            ? choose_steepness(job->comm, trial, probabilities, rows->count, rate)
            : 1;
    *correction = gs_correction_to_rate(job->comm, probabilities, rows->count, steepness, rate);
    return GS_OK;
}

// The areas' balance has odds of its own, which may show more thieves than are usually assumed.
static double assume_theft_rate(gs_comm *comm, const gs_training_set *set) {
    const int64_t column = gs_find_balance_column(set->table.columns);
    gs_exact sum = {0};
    for (int64_t i = 0; i < set->unlabelled.count && column < set->table.columns->steps; i++)
        if (!isnan(gs_row(&set->unlabelled, i)[column]))
            gs_exact_add(&sum, gs_sigmoid(gs_row(&set->unlabelled, i)[column]));
    gs_sum_exact(comm, &sum, 1);
    return fmax(ASSUMED_THEFT_RATE,
                gs_exact_value(&sum) / (double)gs_max(1, gs_total(comm, set->unlabelled.count)));
}

// False if the visits that were drawn by lot are too few to tell.
static bool correct_by_random_visits(gs_comm *comm, const gs_training_set *set,
                                     const gs_trial *trial, double *rate,
                                     gs_correction *correction) {
    GS_SCRATCH(scratch);
    double *probabilities = GS_NEW(scratch, double, trial->first[trial->models]);
    int64_t count = 0, thieves = 0;
    for (int64_t i = 0; i < trial->first[trial->models]; i++)
        if (set->data.meters[trial->row[i]].drawn_by_lot) {
            probabilities[count++] = trial->scored[i].score;
            thieves += trial->scored[i].thief;
        }
    const int64_t visits = gs_total(comm, count);
    thieves = gs_total(comm, thieves);
    if (thieves < FEWEST_RANDOM_THIEVES && visits < ENOUGH_RANDOM_VISITS)
        return false;
    *rate = ((double)thieves + 0.5) / ((double)visits + 1);
    *correction = gs_correction_to_rate(comm, probabilities, count, 1, *rate);
    return true;
}

// Real labels chose whom to flag, and that stays. Without them, theft must be more likely than not.
static void correct_calibrations(gs_state *folds, int models, gs_correction correction,
                                 bool assumed) {
    for (int k = 0; k < models; k++) {
        gs_state *saved = gs_state_group(gs_state_item(folds, k), "calibration");
        gs_calibration calibration;
        gs_error just_saved;
        gs_calibration_load(saved, &calibration, &just_saved);
        calibration.slope *= correction.steepness;
        calibration.intercept = calibration.intercept * correction.steepness + correction.shift;
        if (calibration.threshold != GS_FLAGS_NO_ONE)
            calibration.threshold = assumed ? 0.5 : gs_corrected(calibration.threshold, correction);
        gs_calibration_save(&calibration, saved);
    }
}

static void save_trust(const gs_trust *trust, gs_state *group) {
    gs_state_put_text(group, "learned_from", TEACHERS[trust->learned_from]);
    gs_state_put_text(group, "probabilities", BASES[trust->basis]);
    gs_state_put_int(group, "like_chance", trust->is_chance);
    gs_state_put_int(group, "selected", trust->selected);
    gs_state_put_real(group, "steepness", trust->steepness);
    if (!isnan(trust->selection_auc))
        gs_state_put_real(group, "selection_auc", trust->selection_auc);
    if (!isnan(trust->theft_rate))
        gs_state_put_real(group, "theft_rate", trust->theft_rate);
}

gs_status gs_trust_settle(gs_job *job, const gs_setup *setup, const gs_split *split,
                          const gs_trial *trial, gs_state *model, gs_trust *trust) {
    const gs_training_set *set = split->set;
    const double given = setup->options.method.theft_rate;
    const bool assumed = set->learned_from >= GS_FROM_THIEVES;
    const bool partial =
        (double)set->census.unlabelled > (1 - NEARLY_ALL) * (double)set->census.meters;
    gs_probe probe = {.auc = NAN};
    if (partial && !assumed)
        GS_TRY(probe_selection(job, set, &probe));
    *trust = (gs_trust){set->learned_from,
                        GS_AS_LABELLED,
                        trial->is_chance,
                        probe.separates,
                        probe.auc,
                        gs_real_or(given, NAN),
                        1};
    gs_state *folds = gs_state_group(model, "folds");
    gs_correction correction = {1, 0};
    if (assumed || given != GS_UNSET) {
        trust->basis = assumed ? GS_ASSUMED : GS_BY_THEFT_RATE;
        GS_TRY(correct_to_rate(job, setup, split, trial, folds,
                               gs_real_or(given, assume_theft_rate(job->comm, set)), &correction));
    } else if (correct_by_random_visits(job->comm, set, trial, &trust->theft_rate, &correction)) {
        trust->basis = GS_BY_RANDOM_VISITS;
    } else if (probe.separates || (partial && set->learned_from == GS_FROM_INSPECTIONS)) {
        trust->basis = GS_UNCORRECTED;
        gs_correction for_later;
        GS_TRY(correct_to_rate(job, setup, split, trial, folds, ASSUMED_THEFT_RATE, &for_later));
        trust->steepness = for_later.steepness;
    }
    correct_calibrations(folds, split->models, correction, assumed);
    save_trust(trust, gs_state_group(model, GROUP));
    return GS_OK;
}

static int find_name(const gs_state *group, const char *part, const char *const *names, int count) {
    const char *text;
    gs_error absent;
    for (int i = 0; i < count && gs_state_get_text(group, part, &text, &absent) == GS_OK; i++)
        if (!strcmp(text, names[i]))
            return i;
    return 0;
}

static bool is_set(const gs_state *group, const char *part) {
    int64_t value;
    gs_error absent;
    return gs_state_get_int(group, part, 1, 1, &value, &absent) == GS_OK;
}

static double real_or_nan(const gs_state *group, const char *part) {
    double value;
    gs_error absent;
    return gs_state_get_real(group, part, &value, &absent) == GS_OK ? value : NAN;
}

gs_trust gs_trust_of(const gs_state *model) {
    const gs_state *group = gs_state_find(model, GROUP);
    return (gs_trust){.learned_from =
                          find_name(group, "learned_from", TEACHERS, GS_COUNT(TEACHERS)),
                      .basis = find_name(group, "probabilities", BASES, GS_COUNT(BASES)),
                      .is_chance = is_set(group, "like_chance"),
                      .selected = is_set(group, "selected"),
                      .selection_auc = real_or_nan(group, "selection_auc"),
                      .theft_rate = real_or_nan(group, "theft_rate"),
                      .steepness = fmin(fmax(real_or_nan(group, "steepness"), 1), MOST_STEEPNESS)};
}

bool gs_trust_promises(const gs_trust *trust) {
    return !trust->is_chance && trust->basis < GS_UNCORRECTED;
}

const char *gs_trust_warning(gs_pool *pool, const gs_trust *trust) {
    if (trust->is_chance)
        return "On meters that it did not see, this model cannot be told from chance, so it flags "
               "no one and plans no visit. It needs more thieves to learn from, or data that show "
               "their theft.";
    if (trust->learned_from == GS_FROM_PRACTICE)
        return "There were no labels, or too few, so the model learned from theft that was "
               "injected into these meters. Real theft may look different. The list is a ranking, "
               "and says nothing of how many thieves there are.";
    if (trust->learned_from == GS_FROM_THIEVES)
        return "The labels name thieves only, so the model learned to tell them, and injected "
               "theft, from meters that were never inspected. The list is a ranking, and says "
               "nothing of how many thieves there are.";
    if (trust->basis != GS_UNCORRECTED)
        return NULL;
    const char *finding =
        trust->selected
            ? gs_format(pool,
                        "The inspected are not a sample of the population: their readings tell "
                        "them from other meters (AUC %.2f).",
                        trust->selection_auc)
            : "Unless they were drawn by lot, the inspected are not a sample of the population.";
    return gs_format(pool,
                     "%s So the probabilities rank the meters, but overstate how many steal. To "
                     "correct them, give --theft-rate, or add random visits with score --explore "
                     "until there are %d of those or they have found %d thieves.",
                     finding, ENOUGH_RANDOM_VISITS, FEWEST_RANDOM_THIEVES);
}
