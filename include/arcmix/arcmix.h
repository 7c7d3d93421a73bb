// The whole of the arcmix library. Link with arcmix::arcmix; it needs no MPI.
#pragma once

#include "arcmix/error.h"
#include "arcmix/model.h"
#include "arcmix/score.h"
#include "arcmix/train.h"
#include "arcmix/treebank.h"
