#include "csv.h"

bool csv_add(struct csv *csv, char byte) {
    if (csv->state == ROW_START) {
        csv->cells.size = 0;
        csv->state = CELL_START;
    }
    if (csv->state != QUOTED && (byte == csv->separator || byte == '\n')) {
        bytes_add(&csv->cells, "", 1);
        csv->state = byte == '\n' ? ROW_START : CELL_START;
        csv->multiline = false;
    } else if (byte == '"' && (csv->state == CELL_START || csv->state == QUOTED)) {
        csv->state = csv->state == QUOTED ? AFTER_QUOTE : QUOTED;
    } else if (byte != ' ' || csv->state != CELL_START || !csv->skip_spaces) {
        bytes_add(&csv->cells, byte ? &byte : "\x01", 1); /* a URL may hold neither */
        bool quoted = csv->state == QUOTED || (csv->state == AFTER_QUOTE && byte == '"');
        csv->multiline |= byte == '\n';
        csv->malformed |= csv->multiline && !quoted && byte != ' ';
        csv->state = quoted ? QUOTED : UNQUOTED;
    }
    return csv->state == ROW_START;
}
