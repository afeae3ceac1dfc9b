# Keeps, of a check's output, what helps the reader: their own printing, the failed expectation,
# and the part of a sanitizer's report that is about their code.

/ASan doesn't fully support|ASan is ignoring|False positive error|For details see/ { next }
/^\[====\]|^\[(WARN|FAIL|SKIP)\]|Warning! The test|^=+$|^$/ { next }

# A check that fails leaves early, and what leaks then is not the reader's fault.
/ERROR: LeakSanitizer/ && verdict != "leak" { skipping = 1 }
/^SUMMARY: / { skipping = 1 }
/^\[----\]/ { skipping = 0 }
skipping { next }

/^ +#[0-9]+ / && (!/exercises\/.*\.c:/ || /_jmp /) { next }
/^HINT: |longjmp and|^\[----\] tests\/.*(Assertion Failed|Unexpected signal)/ { next }

{
    if (sub(/^\[----\] */, "") && $0 == "")
        next
    if (++shown <= 60)
        print substr($0, 1, 300)
}

END {
    if (shown > 60)
        print "(and " shown - 60 " more lines)"
}
