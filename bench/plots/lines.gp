# gnuplot -c lines.gp OUT DATA TITLE SUBTITLE AXIS
#
# A line of DATA is a kind, a number of URLs, a value and a colour. Each contestant has a block of
# the kind "ours" or "peer", whose lines end in its number. Lines of the kind "label" come last,
# and end in its text.

file = ARG1
data = ARG2
width = 900
height = 520
load ARG0[1:strlen(ARG0) - strlen("lines.gp")] . "style.gp"
set datafile separator tab
of(kind) = strcol(1) eq kind ? $3 : NaN

set label 1 ARG3 at screen across(24), down(30) font heading(18) textcolor rgb ink
set label 2 ARG4 . ". Logarithmic axes; lower is better." at screen across(24), down(54) \
    textcolor rgb faint
set label 3 ARG5 at screen across(24), down(86) font heading(13) textcolor rgb ink
set tmargin at screen down(104)
set bmargin at screen down(height - 56)
set lmargin at screen across(76)
set rmargin at screen across(width - 190)
set xtics ("1" 1, "10" 10, "100" 100, "1,000" 1000, "10,000" 10000)
set ytics ("1" 1)
do for [power = 0:4] {
    do for [digit in "1 2 5"] {
        tic = digit * 10.0 ** power
        set ytics add ((tic < 1000 ? sprintf("%g", tic) : sprintf("%g,000", tic / 1000)) tic)
    }
}
set xlabel "URLs at once" textcolor rgb faint font ",12"
set grid xtics ytics linestyle 100
stats data using 2:3 nooutput
set xrange [0.9:1.05 * max(STATS_max_x, 10)]
set yrange [STATS_min_y / 1.3:STATS_max_y * 1.3]
set logscale xy
# A line that stops short has its label on the left, clear of the lines that go on.
inside(x) = x >= 100 && x < STATS_max_x
# Lines may lie on one another, so each has an open mark of its own.
mark(kind) = strcol(1) eq kind ? 4 + 2 * (int($5) % 6) : 0
plot data using 2:(of("peer")):(mark("peer")):4 with linespoints dashtype (5, 3) linewidth 1.6 \
         pointtype variable pointsize 0.9 * dot linecolor rgb variable, \
     "" using 2:(of("ours")):(mark("ours")):4 with linespoints linewidth 1.8 \
         pointtype variable pointsize 0.9 * dot linecolor rgb variable, \
     "" using 2:(inside($2) ? NaN : of("label")):(strcol(5)):4 \
         with labels left offset 1, 0 textcolor rgb variable, \
     "" using 2:(inside($2) ? of("label") : NaN):(strcol(5)):4 \
         with labels right offset -1, 0.3 textcolor rgb variable
