/* Splits CSV into rows and cells, as spreadsheets and Python's csv module do: a quote is special
 * only at the start of a cell, and the next one that is not doubled ends the quoting. (libcsv reads
 * on from there, through the rows below.) */
#ifndef CSV_H
#define CSV_H

#include <stdbool.h>

#include "bytes.h"

/* Set the first two fields and zero the rest. The owner frees cells.data. */
struct csv {
    char separator;
    bool skip_spaces;   /* at the start of a cell */
    struct bytes cells; /* of the row, each with a NUL after it */
    enum { ROW_START, CELL_START, UNQUOTED, QUOTED, AFTER_QUOTE } state;
    bool multiline; /* the cell has a line break in it */
    bool malformed; /* such a cell had text after its closing quote, so a stray quote began it */
};

/* Takes a byte, with any line ending as one '\n'. Returns whether that has ended a row. */
bool csv_add(struct csv *csv, char byte);

#endif
