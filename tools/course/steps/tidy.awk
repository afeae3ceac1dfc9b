# Keeps, of a sanitizer's report, the part that is about the reader's code, and says how to read it.

/ASan (doesn't fully|is ignoring)|False positive error|For details see|DEADLYSIGNAL|ABORTING/ { next }
/^ *#[0-9]+ .*(libsanitizer|sysdeps|csu\/|lib(c|asan)\.so|_start )/ { next }
/^Shadow byte|^(=>| *)0x[0-9a-f]+: |^  [A-Z][A-Za-z ]+: +[0-9a-f][0-9a-f]( |$)|^=+$/ { next }
/^SUMMARY: / { next }

/ERROR: LeakSanitizer/ {
    print "Memory from malloc was never freed. Free it on every path, the failing ones too."
}
/ERROR: AddressSanitizer|runtime error:/ {
    print "It did something that C leaves undefined. Look for the first line that names your file."
    print "\"buffer-overflow\" is a step outside an array; \"SEGV\", a bad pointer; \"use-after-free\","
    print "memory that was already gone."
}
{
    gsub(/[^ ]*\/project\/source\//, "")
    print
}
