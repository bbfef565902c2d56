#include "assist/filter.h"
