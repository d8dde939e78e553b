#include "mpi/files/text_file.h"
#include "mpi/inspect/export.h"
#include "mpi/model/explainer.h"
#include "src/evidence/lead.h"

#include <float.h>
#include <jansson.h>
#include <stdlib.h>

enum { XGBOOST_NO_PARENT = INT32_MAX, FLOAT_DIGITS = 9 };

static void append(json_t *tree, const char *array, json_t *value) {
    if (!json_object_get(tree, array))
        json_object_set_new(tree, array, json_array());
    json_array_append_new(json_object_get(tree, array), value);
}

// XGBoost goes left below a threshold, and we up to it. JSON has no infinity.
static float split_condition(const gs_node *node) {
    return fminf(nextafterf(node->threshold, INFINITY), FLT_MAX);
}

static void append_node(json_t *tree, const gs_node *node, int32_t parent, float gain) {
    const bool leaf = node->feature == GS_LEAF;
    append(tree, "parents", json_integer(parent));
    append(tree, "left_children", json_integer(leaf ? -1 : node->left));
    append(tree, "right_children", json_integer(leaf ? -1 : node->left + 1));
    append(tree, "split_indices", json_integer(leaf ? 0 : node->feature));
    append(tree, "split_conditions", json_real(leaf ? node->value : split_condition(node)));
    append(tree, "split_type", json_integer(0));
    append(tree, "default_left", json_integer(node->missing_left));
    append(tree, "base_weights", json_real(node->value));
    append(tree, "sum_hessian", json_real(node->cover));
    // XGBoost leaves out the half in the second-order fall of the loss.
    append(tree, "loss_changes", json_real(isfinite(gain) ? 2.0 * gain : 0));
}

// XGBoost writes its parameters as texts.
static json_t *number_text(double value) {
    return json_sprintf("%.17g", value);
}

static json_t *tree_json(const gs_tree *tree, const float *gains, int64_t id, int64_t features) {
    GS_SCRATCH(scratch);
    json_t *json =
        json_pack("{sI s[] s[] s[] s[] s{ss so so ss}}", "id", (json_int_t)id, "categories",
                  "categories_nodes", "categories_segments", "categories_sizes", "tree_param",
                  "num_deleted", "0", "num_feature", number_text((double)features), "num_nodes",
                  number_text(tree->count), "size_leaf_vector", "1");
    int32_t *parents = GS_NEW(scratch, int32_t, tree->count);
    parents[0] = XGBOOST_NO_PARENT;
    for (int32_t n = 0; n < tree->count; n++) {
        const gs_node *node = &tree->nodes[n];
        if (node->feature != GS_LEAF)
            parents[node->left] = parents[node->left + 1] = n;
        append_node(json, node, parents[n], gains[n]);
    }
    return json;
}

// The base goes first as a tree of one leaf, since XGBoost's own base is a rounded probability.
static json_t *booster_json(const gs_trees *trees, const float *gains) {
    const gs_tree base = {&(gs_node){.feature = GS_LEAF, .value = trees->base, .cover = 1}, 1};
    json_t *model =
        json_pack("{s{ss so} s[i]}", "gbtree_model_param", "num_parallel_tree", "1", "num_trees",
                  number_text((double)trees->count + 1), "iteration_indptr", 0);
    for (int64_t t = 0; t <= trees->count; t++) {
        const gs_tree *tree = t ? &trees->tree[t - 1] : &base;
        append(model, "trees", tree_json(tree, t ? gains : &(float){0}, t, trees->features));
        append(model, "tree_info", json_integer(0));
        append(model, "iteration_indptr", json_integer(t + 1));
        gains += t ? tree->count : 0;
    }
    return json_pack("{ss so}", "name", "gbtree", "model", model);
}

// The inputs' names go here, since a model with feature_names refuses a plain array.
static json_t *attributes_json(const gs_model *model, int number) {
    GS_SCRATCH(scratch);
    const gs_columns *inputs = gs_classifier_inputs(model, number);
    const gs_calibration *calibration = &model->calibrations[number];
    gs_text names = {.pool = scratch};
    for (int64_t f = 0; f < inputs->steps; f++) {
        gs_text_add(&names, "%s", f ? "," : "");
        gs_text_add_cell(&names, gs_column_name(scratch, inputs, f));
    }
    return json_pack("{so* so so so so ss}", "inputs", json_string(names.bytes), "fold",
                     number_text(number + 1), "calibration_slope", number_text(calibration->slope),
                     "calibration_intercept", number_text(calibration->intercept), "threshold",
                     number_text(calibration->threshold), "caution", GS_CAUTION);
}

static json_t *model_json(const gs_model *model, int number, const gs_trees *trees,
                          const float *gains) {
    json_t *parameters =
        json_pack("{ss ss ss so ss}", "base_score", "0.5", "boost_from_average", "0", "num_class",
                  "0", "num_feature", number_text((double)trees->features), "num_target", "1");
    json_t *objective = json_pack("{ss s{ss}}", "name", "binary:logistic", "reg_loss_param",
                                  "scale_pos_weight", "1");
    return json_pack("{s[iii] s{so s[] s[] so so so}}", "version", 2, 0, 0, "learner", "attributes",
                     attributes_json(model, number), "feature_names", "feature_types",
                     "gradient_booster", booster_json(trees, gains), "learner_model_param",
                     parameters, "objective", objective);
}

static gs_status write_model(gs_text *text, const gs_model *model, int number, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_explainer explainer;
    GS_TRY(gs_explainer_open(scratch, model, number, &explainer, error));
    const gs_method *method = &model->setup.method;
    if (explainer.count != 1 || explainer.parts->votes)
        return GS_FAIL(error,
                       "its classifier is %s, and XGBoost's format holds only boosted trees (gbdt, "
                       "xgb, adaboost); train with --method %s+gbdt",
                       method->classifier->name, method->features.name);
    const gs_trees *trees = explainer.trees;
    const gs_state *gains;
    GS_TRY(gs_state_get(explainer.parts->model, "gain", GS_F32, gs_trees_node_count(trees), 1,
                        &gains, error));
    json_t *json = model_json(model, number, trees, gains->data);
    char *dump = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(FLOAT_DIGITS));
    json_decref(json);
    if (!dump)
        return GS_FAIL(error, "it cannot be written as JSON");
    gs_text_add(text, "%s\n", dump);
    free(dump);
    return GS_OK;
}

gs_status gs_export_xgboost(gs_job *job, const char *path, const gs_model *model, int number) {
    GS_SCRATCH(scratch);
    gs_text text = {.pool = scratch};
    const gs_status status =
        job->comm->rank ? GS_OK : write_model(&text, model, number, &job->error);
    GS_TRY(gs_job_agree(job, gs_error_within(&job->error, status, model->path)));
    return gs_write_text(job, path, &text);
}
