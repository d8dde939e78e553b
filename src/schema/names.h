// The usual names of columns, best first. Names match whatever their letter case, spaces and
// punctuation, and without a unit in brackets, so these lists hold none of those.
#pragma once

#include "src/text/cell.h"

#define GS_ID_NAMES                                                                                             \
    "meterid|meter|meterno|meternumber|meterserial|consno|consid|lclid|mpan|nmi|customerid|"                    \
    "customerno|customernumber|customer|consumerid|consumerno|consumer|userid|user|accountid|"                  \
    "accountno|accountnumber|account|householdid|household|clientid|deviceid|id|"                               \
    "电表编号|电表号|表号|电能表编号|用户编号|用户号|户号|客户编号|用户id|编号|" \
    "mprn|mpr|esiid|cups|ean|icp|prm|servicepointid|usagepointid|meteringpoint|meteringpointid|"                \
    "meterserialnumber"
#define GS_TIME_NAMES                                                                                        \
    "timestamp|datetime|tstp|datadate|readingdate|readdate|readingtime|readtime|intervalstart|"              \
    "starttime|startdate|start|date|day|time|ts|month|period|数据日期|数据时间|抄表日期|日期|" \
    "时间|月份|年月"
#define GS_VALUE_NAMES                                                                             \
    "kwh|energy|energykwh|energywh|wh|consumption|consumptionkwh|usage|usagekwh|use|kwhhh|value|"  \
    "reading|"                                                                                     \
    "load|用电量|日用电量|月用电量|电量|日电量|总电量|有功电量|正向有功电量|正向有功总电量"
#define GS_REGISTER_NAMES                                                                          \
    "kwhreading|register|registerkwh|cumulative|cumulativekwh|currentreading|presentreading|"      \
    "endreading|closingreading|示数|本次示数|表码|"                                        \
    "止码"
#define GS_PREVIOUS_REGISTER_NAMES                                                                 \
    "kwhreading1|previousregister|previousreading|startreading|openingreading|上次示数|起码"
#define GS_LABEL_NAMES                                                                             \
    "label|flag|theft|istheft|theftflag|theftlabel|thief|isthief|fraud|isfraud|是否窃漏电|"   \
    "是否窃电|窃电|窃电标志|窃电标签|标签"
#define GS_AREA_NAMES                                                                              \
    "area|areaid|areakey|transformer|transformerid|transformerarea|tgno|tgid|台区|台区编号|台区号"

// Green Button writes 3 for a multiplier of 1,000.
#define GS_EXPONENT_NAME "poweroftenmultiplier"
#define GS_MULTIPLIER_NAMES                                                                        \
    "multiplier|metermultiplier|ctmultiplier|billingmultiplier|ctratio|meterconstant|tfactor|"     \
    "倍率|综合倍率|" GS_EXPONENT_NAME
// Of rows and columns that sum up the others.
#define GS_TOTAL_NAMES                                                                             \
    "total|totals|grandtotal|subtotal|sum|average|mean|summe|gesamt|totaal|totale|合计|总计"
#define GS_UNIT_NAMES "unit|units|uom|unitofmeasure|unitofmeasurement|单位"

// The position of a column's name in such a list, or -1.
int gs_name_among(gs_cell name, const char *names);
// Whether such a list holds one of the name's words. Capitals start words too, as in ReadType.
bool gs_name_has_word(const char *name, const char *words);
// Such as "time_utc", but not "Time (UTC+1)" or Windows' "GMT Standard Time", which are local.
bool gs_names_utc(const char *name);

// A name without what may surround a date in it: kwh_2014-01-31, X2014.01.31, 2014-01-31 (kWh).
gs_cell gs_date_in_name(const char *name);
// In lower case and with _ for a space, so that a feature has one name however it was typed.
const char *gs_feature_name(gs_pool *pool, const char *name);
// For qsort, of pointers to names. Numbers are in the order of their size: f2 before f10.
int gs_feature_order(const void *left, const void *right);
typedef struct {
    const char *name; // comes first, for gs_feature_order
    int64_t column;
} gs_named_column;

// The columns with these names, in that order.
gs_named_column *gs_sort_features(gs_pool *pool, const char *const *names, int64_t count);

// As the lists above spell it.
const char *gs_bare_name(gs_pool *pool, gs_cell name);
bool gs_same_name(const char *left, const char *right);
// Whether a name is in a list that a user typed, with commas.
bool gs_name_is_listed(gs_cell name, const char *list);

// Which end of its interval a time marks. Unless the file or an option says so, a reading belongs
// to the step that holds its time.
typedef enum { GS_UNSAID_STAMPS, GS_START_STAMPS, GS_END_STAMPS } gs_stamps;

typedef enum { GS_NO_UNIT, GS_KWH, GS_WH, GS_MWH, GS_KW, GS_W, GS_MW, GS_UNITS } gs_unit;

typedef struct {
    const char *name;
    gs_unit energy; // the unit itself or, for one of power, an hour of it
    double kwh;     // in that
} gs_unit_size;

extern const gs_unit_size gs_units[GS_UNITS];

// The first unit among the words of a column's name.
gs_unit gs_unit_in_name(const char *name);
// The unit that is all of a cell, but for any brackets.
gs_unit gs_unit_in_cell(gs_cell cell);
// The same, or else the one in brackets that ends it, as in "Active Import (kW)".
gs_unit gs_unit_in_text(gs_cell cell);
// Whether a word of the name is a unit of something else, such as kVArh or m3.
bool gs_names_other_unit(const char *name);
