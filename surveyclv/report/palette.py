"""One set of colours. The series are Okabe and Ito's, which colour-blind readers can tell apart."""

NAVY = "#17324D"
INK = "#222B35"
GREY = "#5F6B78"
RULE = "#D9DFE5"
PALE = "#F0F5F9"
TINT = "#CFE3F1"
SKY = "#74B3DC"
AMBER = "#FDF1DC"
WHITE = "#FFFFFF"
PAST = "#A9B2BC"
LAYERS = (NAVY, "#0B5C94", "#2680BE", "#56A3D6", "#8CC2E6", "#BFDDF1")
"""From the oldest customers to the newest."""
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8A949E")
