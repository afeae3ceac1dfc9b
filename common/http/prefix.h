/* libawait's HTTP client is built with these functions. So they are linked under its prefix, and
 * cannot clash with those of a program that uses it. */
#ifndef PREFIX_H
#define PREFIX_H

#define buffer_add aw_buffer_add
#define buffer_reserve aw_buffer_reserve
#define certificates_choose aw_certificates_choose
#define decoder_destroy aw_decoder_destroy
#define decoder_input aw_decoder_input
#define decoder_is_whole aw_decoder_is_whole
#define decoder_push aw_decoder_push
#define decoder_step aw_decoder_step
#define framing_read aw_framing_read
#define url_escaped_byte aw_url_escaped_byte
#define url_host aw_url_host
#define url_host_length aw_url_host_length
#define url_host_name aw_url_host_name
#define url_is_https aw_url_is_https
#define url_is_loopback aw_url_is_loopback
#define url_path aw_url_path
#define url_port aw_url_port
#define url_resolve_into aw_url_resolve_into
#define url_room aw_url_room
#define url_same_origin aw_url_same_origin
#define url_scheme_length aw_url_scheme_length
#define url_shares_credentials aw_url_shares_credentials

#endif
