#include "nginx.h"

#include <stdlib.h>
#include <unistd.h>

#include "util.h"
#include "workload.h"

/* Paths are relative to the checkout, and so are free of its name. The port answers /stats in
 * plain HTTP on 127.0.0.1, so clients get the addresses after that one. */
const char *nginx_command(server_kind kind, int port, int hosts) {
    const char *build = setting("BUILD");
    const char *protocol = kind == NGINX_TLS ? " ssl" : kind == NGINX_HTTP2 ? " ssl http2" : "";
    FILE *out = open_or_die(out_path("work/nginx.conf"), "w");
    fprintf(
        out,
        "load_module %s/peers/nginx/usr/lib/nginx/modules/ngx_http_echo_module.so;\n"
        "daemon off; master_process off; error_log stderr; pid %s;\n"
        "events { worker_connections 16000; multi_accept on; }\n"
        "http {\n"
        "  types { text/html html; text/css css; } default_type application/octet-stream;\n"
        "  access_log off; log_format pages '$status $request_completion $request_method $uri';\n"
        "  sendfile on; tcp_nopush on; open_file_cache max=1000;\n"
        "  keepalive_requests 10000000; output_buffers 2 256k;\n"
        "  ssl_certificate ../../peers/cert.pem; ssl_certificate_key ../../peers/key.pem;\n"
        "  ssl_protocols TLSv1.3; ssl_session_tickets off; ssl_ecdh_curve X25519;\n"
        "  ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;\n",
        build, out_path("work/nginx.pid"));
    const char *modules = "client_body proxy fastcgi uwsgi scgi";
    for (char module[32]; next_word(&modules, module);)
        fprintf(out, "  %s_temp_path %s;\n", module, out_path("work"));
    fprintf(out, "  server { listen 127.0.0.1:%d; location /stats { stub_status; } }\n", port);
    fprintf(out, "  server {\n");
    for (int i = 1; i <= hosts; i++)
        fprintf(out, "    listen %s:%d%s backlog=65535;\n", host_address(i), port, protocol);
    fprintf(out,
            "    root %s/peers/www;\n"
            "    if ($arg_close) { rewrite ^ /close$uri last; }\n"
            "    location = /bytes/1024 { sendfile off; }\n"
            "    location /close/ { alias %s/peers/www/; keepalive_timeout 0; }\n"
            "    location ~ ^/slow(/.*) { echo_sleep $arg_seconds; echo_exec $1; }\n"
            "    location ~ ^/files/([0-9]+)/ { try_files /bytes/$1 =404; }\n"
            "    location /sites/ { access_log %s pages; }\n"
            "  }\n"
            "}\n",
            build, build, out_path("work/pages.log"));
    close_or_die(out);
    unlink(out_path("work/pages.log"));
    return "\"$BUILD\"/peers/nginx/usr/sbin/nginx -e stderr -p \"$PWD\" -c "
           "\"$OUT\"/work/nginx.conf";
}

long pages_served(void) {
    const char *count =
        first_line("grep '^200 OK GET .*\\.html$' \"$OUT\"/work/pages.log | sort -u | wc -l");
    return count ? atol(count) : 0;
}
