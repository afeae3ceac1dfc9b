/* The plain source: a job for each URL of the list that an earlier run has not done. */
#ifndef LIST_SOURCE_H
#define LIST_SOURCE_H

#include "resume.h"
#include "source.h"

/* Copies *links. The caller closes the source. */
struct source *list_source_open(const struct source_links *links, const struct resume *resume);

#endif
