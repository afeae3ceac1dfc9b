# Prints a source file as it is at one step, without the "#if STEP" lines that say so. If fields.txt
# comes first, its sections take the places of a starter's "Your fields" comments.

function holds(operator, number) {
    return operator == ">=" ? step >= number : operator == "<" ? step < number : step == number
}

function hidden(    level) {
    for (level = 1; level <= depth; level++)
        if (ours[level] && !shown[level])
            return 1
    return 0
}

/^#if/ {
    ours[++depth] = $2 == "STEP"
    taken[depth] = shown[depth] = holds($3, $4)
}
/^#(elif|else)/ {
    shown[depth] = !taken[depth] && ($1 == "#else" || holds($3, $4))
    taken[depth] = taken[depth] || shown[depth]
}
/^#(if|elif|else|endif)/ {
    marker = ours[depth]
    if ($1 == "#endif")
        depth--
    if (marker)
        next
}
hidden() { next }

FILENAME ~ /fields.txt$/ {
    if ($1 == "==")
        type = $2 "."
    else
        fields[type] = fields[type] $0 "\n"
    next
}
/Your fields for/ && fields[$5] != "" {
    printf "%s", fields[$5]
    next
}
{ print }
