# kohonen's side of map_layers.py: prints the seconds of a fit, then the class of each new row.
library(kohonen)
options <- setNames(as.list(commandArgs(TRUE)), c("rows", "columns", "epochs", "mode", "cores"))
read <- function(name) readBin(name, "double", file.size(name) / 8)
widths <- read("widths")
layers <- function(name) {
  values <- matrix(read(name), ncol = sum(widths), byrow = TRUE)
  features <- split(seq_len(sum(widths)), rep(paste0("layer", seq_along(widths)), widths))
  lapply(features, function(own) values[, own])
}
known <- c(layers("X"), list(class = factor(read("y"))))

set.seed(0)
seconds <- system.time(som <- supersom(
  known, somgrid(as.integer(options$columns), as.integer(options$rows)),
  rlen = as.integer(options$epochs), mode = options$mode, cores = as.integer(options$cores),
  user.weights = c(rep(1 / length(widths), length(widths)), 0.5)
))[["elapsed"]]
new <- layers("new")
# A node that holds no training row answers from its own weights.
found <- predict(som, new, whatmap = names(new), unit.predictions = som$codes)
cat(seconds, as.character(found$predictions$class))
