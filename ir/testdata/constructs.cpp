// Exceptions, cleanups, virtual calls and templates. It prints the same however it is transformed.
#include <cstdio>
#include <new>
#include <typeinfo>

struct Noisy {
    int id;
    Noisy(int id = 9) : id(id) {}
    ~Noisy() noexcept(false) {
        std::printf("~%d ", id);
        if (id == 13) throw 13;
    }
    explicit operator bool() const { return id & 1; }
};

struct Base {
    virtual ~Base() = default;
    virtual int area() const = 0;
};
struct Other {
    virtual int side() const { return 1; }
};
template <int N> struct Square : virtual Base, Other {
    int area() const override { return N * side(); }
    int side() const override { return N; }
};

inline int &counter() {
    static int value = std::printf("once ");
    return value;
}

int exits(int n) {
    struct Local { int twice(int x) { return 2 * x; } };
    using std::printf;
    for (int i = 0; i < n; i++) {
        Noisy outer(i);
        if (i == 1) continue;
        {
            Noisy many[2], inner(i + 7);
            if (n == 3 && (Noisy(i) || Noisy(i + 1))) break;
            if (i == 2 && n == 4) return Local().twice(i);
            try {
                if (i == 3) throw Noisy(20);
            } catch (const Noisy &caught) {
                if (n == 5) return caught.id;
                continue;
            }
        }
        printf("end ");
    }
    return -1;
}

int filtered(int n) throw(int) { return exits(n); }

int main(int argc, char **) {
    for (int n = 0; n < 8; n++) {
        try {
            std::printf("= %d\n", filtered(n));
        } catch (int thrown) {
            std::printf("thrown %d\n", thrown);
        }
    }
    Base *shape = new Square<3>;
    int (Other::*member)() const = &Other::side;
    auto lambda = [&](int x) { return x + (dynamic_cast<Other *>(shape)->*member)(); };
    std::printf("%d %d %s\n", shape->area(), lambda(argc), typeid(*shape).name());
    delete shape;
    return counter() != 5;
}
