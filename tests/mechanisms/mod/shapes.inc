FUNCTION logistic(x (mV), half (mV), slope (mV)) {
    logistic = 1/(1 + exp(-(x - half)/slope))
}
