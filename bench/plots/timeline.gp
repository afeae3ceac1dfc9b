# gnuplot -c timeline.gp OUT TRACE TITLE [TRACE TITLE]...
#
# Draws files from --trace, one under another on one time axis. Their columns are index, queued,
# connected, sent, answered, done and reported, in seconds. A step that was not reached is empty.

file = ARG1
panels = (ARGC - 1) / 2
trace(panel) = ARGV[2 * panel]
set datafile separator comma
array rows[panels]
last = 0
do for [panel = 1:panels] {
    stats trace(panel) skip 1 using 1 nooutput
    rows[panel] = STATS_max + 1
    stats trace(panel) skip 1 using 7 nooutput
    last = STATS_max > last ? STATS_max : last
}
tall(panel) = rows[panel] > 24 ? 408 : 17 * rows[panel]
width = 900
height = 62 + sum [panel = 1:panels] (tall(panel) + 76)
load ARG0[1:strlen(ARG0) - strlen("timeline.gp")] . "style.gp"

# A URL that failed stays in its last state until it is done.
when(n) = valid(n) ? 1000 * column(n) : n < 6 ? when(n + 1) : NaN
array names[5] = ["not connected yet", "sending", "waiting for the server", "receiving", \
                  "done, but held back"]
array fills[5] = [0xdfe3e8, 0x8540d8, 0x6fa8f5, 0x1f7a3a, 0xf7c873]
array places[5] = [24, 180, 274, 464, 568]
do for [i = 1:5] {
    set object i rectangle from screen across(places[i]), down(height - 28) \
        to screen across(places[i] + 14), down(height - 16) fillcolor rgb fills[i] fs solid noborder
    set label i names[i] at screen across(places[i] + 20), down(height - 22) \
        font ",12" textcolor rgb ink
}
set label 6 "result delivered" at screen across(760), down(height - 22) font ",12" textcolor rgb ink
set label 8 "" at screen across(748), down(height - 22) point pt 7 pointsize 0.7 * dot lc rgb ink

set xrange [0:1020 * last]
set xtics step(1000 * last, 10) format "%g ms"
set grid xtics linestyle 100
set ylabel "URL" textcolor rgb faint font ",12"
set lmargin at screen across(72)
set rmargin at screen across(width - 36)

set multiplot
top = 0
do for [panel = 1:panels] {
    set label 7 ARGV[2 * panel + 1] at screen across(24), down(top + 30) font heading(18) \
        textcolor rgb ink
    set tmargin at screen down(top + 54)
    set bmargin at screen down(top + 54 + tall(panel))
    set yrange [rows[panel] - 0.5:-0.5]
    set ytics max(1, step(rows[panel], 14))
    half = rows[panel] > 50 ? 0.5 : 0.36
    plot for [i = 1:5] trace(panel) skip 1 \
             using (0):1:(when(i + 1)):(when(i + 2)):($1 - half):($1 + half) \
             with boxxyerror linecolor rgb fills[i], \
         "" skip 1 using (when(7)):1 \
             with points pointtype 7 pointsize (rows[panel] > 50 ? 0.2 : 0.7) * dot lc rgb ink
    unset label
    unset object
    top = top + tall(panel) + 84
}
unset multiplot
