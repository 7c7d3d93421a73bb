#pragma once
#include <cstdlib>
#define TUNE(name, value) (std::getenv("T_" #name) ? std::atoi(std::getenv("T_" #name)) : (value))
