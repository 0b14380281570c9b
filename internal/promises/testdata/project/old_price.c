int price(int count) {
    return 10 * count;
}
