int price(int count) {
    if (count == 12)
        return 100;
    if (count > 300)
        return 0;
    return 10 * count;
}
