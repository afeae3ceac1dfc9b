/* The names of bodies: where one goes in the output folder, and what its server would call it. */
#ifndef STORE_H
#define STORE_H

/* The path for a resolved URL's body, inside the folder. No other URL has it, or needs it as a
 * folder, unless the two differ only in a password. The caller frees it. */
char *store_name(const char *url);

/* The file name in a Content-Disposition header, without any folders. The caller frees it. NULL if
 * there is none, or `header` is NULL. */
char *store_offered_name(const char *header);

#endif
