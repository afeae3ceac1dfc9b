/* International host names. */
#ifndef IDN_H
#define IDN_H

/* Takes over a resolved URL, or NULL, and returns it with its host in ASCII (Punycode), so that
 * both spellings of a host are one origin. A name that cannot be encoded fails when it is fetched.
 */
char *idn_encode(char *url);

#endif
