# ConsensusClusterPlus as its vignette has it: median-centred genes, Pearson, average linkage.
# Rscript clustering_consensus.R SAMPLES_BY_GENES.csv MOST_CLUSTERS SEED
# Prints a line per count from 2: the share of ambiguous pairs (PAC), then each sample's cluster.
arguments <- commandArgs(trailingOnly = TRUE)
genes <- t(as.matrix(read.csv(arguments[1], header = FALSE)))
most <- as.integer(arguments[2])
pdf(NULL)
found <- suppressMessages(ConsensusClusterPlus::ConsensusClusterPlus(
  sweep(genes, 1, apply(genes, 1, median)),
  maxK = max(most, 3), reps = 200, pItem = 0.8, clusterAlg = "hc", distance = "pearson",
  seed = as.integer(arguments[3])
))
for (count in 2:most) {
  shares <- found[[count]]$consensusMatrix[lower.tri(found[[count]]$consensusMatrix)]
  cat(mean(shares > 0.1 & shares < 0.9), found[[count]]$consensusClass, "\n")
}
