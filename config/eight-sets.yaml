# The default classifier on eight small data sets, with its ablations and the paper's descriptors.
# docs/classifier.md gives the sets' sources. They were used for tuning.
# Put each in classify/NAME/{train,val}/CLASS/, and run:
#   snakemake --cores 2 --configfile config/eight-sets.yaml
# tables/comparison.md is the table, and tables/differences.md has each ablation's effect.

results: results/eight-sets

# To add a network, name its file here, and add dino and strong+dino to the methods.
# descriptors: {dino: dinov2-small.onnx}

categorization:
  datasets:
    flowers17: classify/flowers17
    trashnet: classify/trashnet
    ucmerced: classify/ucmerced
    cifar10: classify/cifar10
    fashion_mnist: classify/fashion_mnist
    kth_tips: classify/kth_tips
    neu_steel: classify/neu_steel
    magnetic_tile: classify/magnetic_tile
  methods:
    [strong, strong-fixed, strong-unviewed, strong-upright, strong-steered, strong-grey, hoc+hog]
