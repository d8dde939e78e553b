// Every stage that a method can name. A new one is a file that defines its gs_stage, and a row
// here.
#pragma once

// What a stage resembles. It decides the estimate of memory, and whether there are trees to
// explain.
typedef enum {
    GS_SMALL_MODEL,
    GS_BOOSTER, // these two keep a sum of trees in `trees`
    GS_FOREST,
    GS_CASCADE,
    GS_BLEND,
    GS_DENSE_NETWORK,
    GS_AUTOENCODER,
    GS_CONVOLUTIONAL_NETWORK,
    GS_PROJECTION,
} gs_family;

enum {
    GS_STOPS_EARLY = 1 << 0, // wants validation meters
    GS_SCALES = 1 << 1,      // applies --scaling itself
    GS_READS_GAPS = 1 << 2,  // wants gap bits after the readings (base/table.h)
};

#define GS_LEARNED_FEATURES(ROW)                                                                   \
    ROW("pca", gs_pca_stage, GS_PROJECTION, GS_SCALES)                                             \
    ROW("ica", gs_ica_stage, GS_PROJECTION, GS_SCALES)                                             \
    ROW("ae", gs_ae_stage, GS_AUTOENCODER, GS_SCALES | GS_STOPS_EARLY)                             \
    ROW("ssae", gs_ssae_stage, GS_AUTOENCODER, GS_SCALES | GS_STOPS_EARLY)                         \
    ROW("cnn", gs_cnn_stage, GS_CONVOLUTIONAL_NETWORK, GS_SCALES | GS_STOPS_EARLY | GS_READS_GAPS)

#define GS_CLASSIFIERS(ROW)                                                                        \
    ROW("gbdt", gs_gbdt_stage, GS_BOOSTER, GS_STOPS_EARLY)                                         \
    ROW("xgb", gs_xgb_stage, GS_BOOSTER, GS_STOPS_EARLY)                                           \
    ROW("tree", gs_tree_stage, GS_FOREST, 0)                                                       \
    ROW("rf", gs_rf_stage, GS_FOREST, 0)                                                           \
    ROW("extra-trees", gs_extra_trees_stage, GS_FOREST, 0)                                         \
    ROW("adaboost", gs_adaboost_stage, GS_BOOSTER, GS_STOPS_EARLY)                                 \
    ROW("df", gs_df_stage, GS_CASCADE, GS_STOPS_EARLY)                                             \
    ROW("hddf", gs_hddf_stage, GS_CASCADE, GS_STOPS_EARLY)                                         \
    ROW("mlp", gs_mlp_stage, GS_DENSE_NETWORK, GS_SCALES | GS_STOPS_EARLY)                         \
    ROW("softmax", gs_softmax_stage, GS_DENSE_NETWORK, GS_SCALES | GS_STOPS_EARLY)                 \
    ROW("blend", gs_blend_stage, GS_BLEND, 0)                                                      \
    ROW("level", gs_level_stage, GS_SMALL_MODEL, 0)
