include %D%/atoms/local.mk
include %D%/dictionaries/local.mk
include %D%/timeline/local.mk
include %D%/player.mk
