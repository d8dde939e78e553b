// Every stage that a method can name. A new one is a file that defines its gs_stage, and a row
// here.
#pragma once

#define GS_LEARNED_FEATURES(ROW)                                                                   \
    ROW(gs_pca_stage)                                                                              \
    ROW(gs_ica_stage)                                                                              \
    ROW(gs_ae_stage)                                                                               \
    ROW(gs_ssae_stage)                                                                             \
    ROW(gs_cnn_stage)

#define GS_CLASSIFIERS(ROW)                                                                        \
    ROW(gs_gbdt_stage)                                                                             \
    ROW(gs_xgb_stage)                                                                              \
    ROW(gs_tree_stage)                                                                             \
    ROW(gs_rf_stage)                                                                               \
    ROW(gs_extra_trees_stage)                                                                      \
    ROW(gs_adaboost_stage)                                                                         \
    ROW(gs_df_stage)                                                                               \
    ROW(gs_hddf_stage)                                                                             \
    ROW(gs_mlp_stage)                                                                              \
    ROW(gs_softmax_stage)                                                                          \
    ROW(gs_blend_stage)                                                                            \
    ROW(gs_level_stage)
