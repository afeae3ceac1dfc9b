/* Reads what -i names: a plain list, through url_list.h, or a table with a column of URLs, through
 * csv.h. The first lines tell which. Feed it bytes, split anywhere. */
#ifndef TABLE_H
#define TABLE_H

#include "url_list.h"

/* With `never_table`, it looks for no title and no heading. The caller closes it. */
struct table *table_open(url_list_fn *on_url, void *arg, bool never_table);
void table_close(struct table *table);

/* As url_list_feed. After -EILSEQ, table_problem says why the rest cannot be read. */
int table_feed(struct table *table, const char *data, size_t size);
const char *table_problem(const struct table *table);

#endif
