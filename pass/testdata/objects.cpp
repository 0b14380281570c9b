#include <vector>

#include "keep.h"

struct Shape {
    virtual ~Shape() {}
    virtual int area() const = 0;
};

struct Square : Shape {
    int side;
    explicit Square(int side) : side(side) {}
    int area() const override { return side * side; }
};

struct Tally {
    int &total;
    int amount;
    ~Tally() { total += amount; }
};

struct Failure { int code; };

static int risky(int x, bool fails) {
    if (fails)
        throw Failure{x + 1};
    return x * 2;
}

static void test() {
    Shape *shape = new Square(in[0]);
    KEEP(shape->area());
    int (Shape::*method)() const = &Shape::area;
    KEEP((shape->*method)());
    delete shape;

    int total = 0;
    for (int i = 0; i < 3; i++) {
        try {
            Tally tally{total, in[i]};
            int doubled = risky(in[4], i == 1);
            if (i == 2)
                break;
            KEEP(doubled);
        } catch (const Failure &failure) {
            KEEP(failure.code);
        }
    }
    KEEP(total);

    std::vector<int> values;
    for (int i = 0; i < 9; i++)
        values.push_back(in[i] + i);
    auto scaled = [factor = in[9]](int x) { return x * factor; };
    KEEP(scaled(values[2]));
}
