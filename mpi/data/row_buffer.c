#include "mpi/data/row_buffer.h"

gs_row_buffer gs_row_buffer_create(gs_pool *pool, const gs_columns *calendar) {
    return (gs_row_buffer){pool, {*calendar, calendar->steps}};
}

float *gs_row_buffer_add(gs_row_buffer *buffer, const gs_meter *meter) {
    gs_dataset *data = &buffer->data;
    const int64_t at = data->count++;
    data->meters =
        gs_reserve(buffer->pool, data->meters, &buffer->meter_capacity, at + 1, sizeof *meter);
    data->values = gs_reserve(buffer->pool, data->values, &buffer->value_capacity, at + 1,
                              (size_t)data->width * sizeof(float));
    data->meters[at] = *meter;
    return data->values + at * data->width;
}

void gs_row_buffer_hand_over(gs_row_buffer *buffer, gs_block *block) {
    *block = (gs_block){buffer->data.count, buffer->data.meters, buffer->data.values, block->last};
    buffer->data.count = 0;
}
