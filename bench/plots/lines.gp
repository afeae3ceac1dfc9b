# gnuplot -c lines.gp OUT DATA TITLE SUBTITLE PANEL...
#
# DATA has a block for each contestant. Its points are "ours" or "peer", then its place in the key,
# colour, number of URLs, 1 if the server was the bottleneck, and a value for each panel. Its last
# line is "key", then the place, colour, label, and 1 for a peer.

file = ARG1
data = ARG2
panels = ARGC - 4
set datafile separator tab
of(kind, value) = strcol(1) eq kind ? value : NaN
stats data using 2 nooutput
entries = STATS_max
rows = ceil((entries + 1) / 3.0)
width = 900
height = 506 + 22 * rows
load ARG0[1:strlen(ARG0) - strlen("lines.gp")] . "style.gp"

shape(place) = word("7 5 9 13 11", int(place) % 5 + 1) + 0
set label 1 ARG3 at screen across(24), down(30) font heading(18) textcolor rgb ink
set label 2 ARG4 . ". Lower is better." at screen across(24), down(54) textcolor rgb faint
set tmargin at screen down(100)
set bmargin at screen down(420)
set xtics ("10" 10, "100" 100, "1,000" 1000, "10,000" 10000)
set ytics ("1" 1)
do for [power = 0:4] {
    do for [digit in "1 2 5"] {
        tic = digit * 10.0 ** power
        name = tic < 1000 ? sprintf("%g", tic) : sprintf("%g,000", tic / 1000)
        set ytics add (name tic)
    }
}
set xlabel "URLs at once" textcolor rgb faint font ",12"
set grid xtics ytics linestyle 100
span = (width - 24) / panels

set multiplot
do for [panel = 0:panels - 1] {
    y_of(kind) = of(kind, max(1, column(6 + panel)))
    unset logscale
    set yrange [*:*]
    set xrange [*:*]
    stats data using (strcol(1) eq "key" ? NaN : y_of(strcol(1))) nooutput
    set xrange [8:12500]
    set yrange [step(STATS_min, 2.5) * 0.95:step(STATS_max, 1) * 1.05]
    set logscale xy
    set lmargin at screen across(68 + panel * span)
    set rmargin at screen across((panel + 1) * span - 8)
    set label 3 ARGV[5 + panel] at graph 0, screen down(86) font heading(13) textcolor rgb ink
    plot data using 4:(y_of("peer")):3 with lines dashtype (5, 3) linewidth 1.6 lc rgb variable, \
         "" using 4:(y_of("ours")):3 with lines linewidth 2.2 linecolor rgb variable, \
         "" using 4:(y_of(strcol(1))):(shape($2)):3 \
             with points pointtype variable pointsize 0.7 * dot linecolor rgb variable, \
         "" using 4:(panel == 0 && $5 == 1 ? y_of(strcol(1)) : NaN) \
             with points pointtype 6 pointsize 1.5 * dot linecolor rgb ink
    unset label
}

# The key is a plot of its own, in pixels.
unset logscale
unset tics
unset grid
unset xlabel
set margins 0, 0, 0, 0
set xrange [0:width]
set yrange [height:0]
x(place) = 28 + 290 * ((int(place) - 1) / rows)
y(place) = 502 + 22 * ((int(place) - 1) % rows)
set label "the server was the bottleneck" at x(entries + 1) + 42, y(entries + 1) \
    font ",12" textcolor rgb faint
set label "" at x(entries + 1) + 16, y(entries + 1) point pointtype 6 pointsize 1.5 * dot lc rgb ink
plot data using (of("key", x($2))):($5 == 1 ? y($2) : NaN):(32):(0):3 \
         with vectors nohead dashtype (5, 3) linewidth 1.6 linecolor rgb variable, \
     "" using (of("key", x($2))):($5 == 0 ? y($2) : NaN):(32):(0):3 \
         with vectors nohead linewidth 2.2 linecolor rgb variable, \
     "" using (of("key", x($2) + 16)):(y($2)):(shape($2)):3 \
         with points pointtype variable pointsize 0.7 * dot linecolor rgb variable, \
     "" using (of("key", x($2) + 42)):(y($2)):(strcol(4)) \
         with labels left font ",12" textcolor rgb ink
unset multiplot
